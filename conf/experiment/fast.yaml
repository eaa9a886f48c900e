# @package _global_
# A small encoder, and rules for what it misses. It is the default for matching and searching.
defaults:
  - override /learner: ensemble
  - override /features: fast_symbols

data:
  augment: 0.02
  augment_symbols: 0.04
  max_characters: 200000

features:
  topic: {vectors: 0.4, words: 0.2}

group:
  embedding: {onnx_precision: int8}
  soft_alignment: {onnx_precision: int8}
