# @package _global_
# The default model: a small encoder, and rules for what it misses.
defaults:
  - override /learner: ensemble
  - override /features: fast

data:
  augment: 0.015
