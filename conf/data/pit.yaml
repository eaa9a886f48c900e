# PIT-2015: paraphrases in tweets, yes or no. Its training split is not public, so dev serves.
name: pit
train: [pit/dev]
test: [pit/test]
protocol: pooled
