# PAWS-Wiki: paraphrases and others with scrambled words, yes or no. It trains on the dev split.
name: paws
train: [paws/dev]
test: [paws/test]
protocol: pooled
