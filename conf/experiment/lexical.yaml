# @package _global_
# The best system without a neural encoder.
defaults:
  - override /learner: ensemble
  - override /features: lexical

published: winner
