# @package _global_
# Boosted trees; with learner=ensemble, the ensemble's.
defaults:
  - base
  - override /learner: lightgbm

sweep:
  space:
    n_estimators: {low: 100, high: 1000, log: true, integer: true}
    learning_rate: {low: 0.01, high: 0.2, log: true}
    num_leaves: {low: 4, high: 63, log: true, integer: true}
    min_child_samples: {low: 2, high: 100, log: true, integer: true}
    subsample: {low: 0.5, high: 1.0}
    colsample_bytree: {low: 0.3, high: 1.0}
    reg_lambda: {low: 0.01, high: 100.0, log: true}
    extra_trees: [true, false]
