# @package _global_
# The recipe of the ready model basic@3. It never changes.
defaults:
- override /learner: ensemble@1
- override /features: basic@3
data:
  augment: 0.015
  augment_symbols: 0.04
  max_characters: 200000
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
  symbols:
    _target_: sts.features.alignment.symbols.Symbols
