# @package _global_
# Shareghi's run 2 at STS 2013: two-phase learning.
defaults:
  - override /data: sts2013
  - override /learner: two_phase
  - override /features: thesis
