# @package _global_
# Shareghi's run 3 at STS 2013: two-phase learning with a flatter kernel and a lower cost.
defaults:
  - override /data: sts2013
  - override /learner: two_phase
  - override /features: thesis

published: thesis_run3
learner:
  gamma: 0.0001
  C: 0.01
