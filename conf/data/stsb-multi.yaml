# The STS Benchmark machine-translated into ten languages, trained on the English split.
name: stsb-multi
train: [stsb/train]
test: [stsb-multi]
protocol: pooled
