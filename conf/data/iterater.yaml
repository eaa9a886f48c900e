# IteraTeR: edits of a sentence, which keep its meaning or change it.
name: iterater
train: [iterater/train]
test: [iterater/test]
protocol: pooled
