# @package _global_
# The recipe of the ready model basic@1. It never changes.
defaults:
- override /learner: ensemble@1
- override /features: basic@1
data:
  augment: 0.015
group:
  weighted_overlap:
    _target_: sts.features.alignment.weighted_overlap.WeightedOverlap
  length:
    _target_: sts.features.alignment.weighted_overlap.Length
  details:
    _target_: sts.features.alignment.details.Details
  rouge:
    _target_: sts.features.surface.rouge.Rouge
    stem: true
    keep_stop_words: true
    exponent: 2.0
