# @package _global_
# The organisers' token cosine, which is a system by itself and needs no learner.
defaults:
  - override /learner: none

features:
  groups: [baseline]
