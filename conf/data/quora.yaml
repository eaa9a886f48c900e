# Quora question pairs, yes or no. The training sample is without the test pairs.
name: quora
train: [quora/train]
test: [quora/test]
protocol: pooled
