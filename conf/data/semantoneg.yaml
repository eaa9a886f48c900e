# SemAntoNeg: pick the paraphrase among three candidates. It trains on the STS Benchmark.
name: semantoneg
train: [stsb/train]
test: [semantoneg/test]
protocol: pooled
