# @package _global_
# Shareghi's run 1 at STS 2013: one regressor on all eleven features.
defaults:
  - override /data: sts2013
  - override /learner: standard
  - override /features: thesis
