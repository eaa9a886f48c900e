# @package _global_
# The most accurate model.
defaults:
  - override /learner: ensemble
  - override /features: best

data:
  augment: 0.005

group:
  entailment_probe:
    pooling: both
