# @package _global_
# The best system that needs no download.
defaults:
  - override /learner: ensemble
  - override /features: basic

data:
  augment: 0.015

features:
  groups: [weighted_overlap, length, details, rouge]
