# @package _global_
# The default model: a small encoder, and rules for what it misses.
defaults:
  - override /learner: ensemble
  - override /features: fast

data:
  augment: 0.015

group:
  embedding: {onnx_precision: int8}
  soft_alignment: {onnx_precision: int8}
