# The built-in sample. Its scores are model-labelled: for trying things out, never a result.
name: sample
train: [sample-train]
test: [sample]
protocol: pooled
