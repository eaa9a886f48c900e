# @package _global_
# The default model: the features of fast, and a small tuned cross-encoder for similar pairs.
defaults:
  - override /learner: ensemble
  - override /features: balanced

data:
  augment: 0.02
  augment_symbols: 0.04
  max_characters: 200000

features:
  topic: {vectors: 0.4, words: 0.2}
  cascade: {group: tuned, gate: embedding, thresholds: [0.0, 0.7], lengths: [16, 48], width: 0.08}

group:
  embedding: {onnx_precision: int8}
  soft_alignment: {onnx_precision: int8}
  tuned: {onnx_precision: int8, chain: true}
