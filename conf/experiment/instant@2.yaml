# @package _global_
# The recipe of the ready model instant@2. It never changes.
defaults:
- override /learner: lightgbm@1
- override /features: instant@2
data:
  augment: 0.02
  augment_symbols: 0.0
  max_characters: 200000
group:
  static:
    _target_: sts.features.neural.static.StaticVectors
    vectors: static@1
