# TaxiNLI's pairs of MultiNLI dev: entailment or not. It trains on the edited SNLI pairs.
name: taxinli
train: [snli-cf/train]
test: [taxinli/test]
protocol: pooled
