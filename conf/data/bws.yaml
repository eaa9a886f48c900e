# BWS Argument Similarity, on 0-1. It has no training split, so the STS Benchmark's serves.
name: bws
train: [stsb/train]
test: [bws/test]
protocol: pooled
