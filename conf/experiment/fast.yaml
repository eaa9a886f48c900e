# @package _global_
# The default model: a small encoder, a student on its tokens, and rules for what it misses.
defaults:
  - override /learner: ensemble
  - override /features: fast_distilled

data:
  augment: 0.02
  augment_symbols: 0.04
  max_characters: 200000

group:
  embedding: {onnx_precision: int8}
  soft_alignment: {onnx_precision: int8}
  distilled: {onnx_precision: int8}
