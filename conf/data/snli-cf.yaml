# SNLI with counterfactual edits: entailment or not.
name: snli-cf
train: [snli-cf/train]
test: [snli-cf/test]
protocol: pooled
