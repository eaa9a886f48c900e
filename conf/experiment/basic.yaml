# @package _global_
# Shared words and rules, with no vectors and no download.
defaults:
  - override /learner: ensemble
  - override /features: basic

data:
  augment: 0.015
  augment_symbols: 0.04
  max_characters: 200000

features:
  groups: [weighted_overlap, length, details, rouge, symbols]
  drop: [unreadable_share, unreadable_missing] # They make up for an encoder.
  respell: true
  passage_length: 128
  topic: {words: 0.35}
