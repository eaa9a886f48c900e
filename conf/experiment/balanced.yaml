# @package _global_
# The default model's features beside a small tuned cross-encoder, which errs on other pairs.
defaults:
  - override /learner: ensemble
  - override /features: balanced

data:
  augment: 0.02
  augment_symbols: 0.04
  max_characters: 200000

group:
  embedding: {onnx_precision: int8}
  soft_alignment: {onnx_precision: int8}
  tuned: {onnx_precision: int8, chain: true}
