# The Microsoft Research Paraphrase Corpus, with yes/no labels.
name: mrpc
train: [mrpc/train]
test: [mrpc/test]
protocol: pooled
