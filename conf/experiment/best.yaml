# @package _global_
# The most accurate model.
defaults:
  - override /learner: ensemble
  - override /features: best_tuned

data:
  augment: 0.02
  augment_symbols: 0.04
  max_characters: 200000

features:
  topic: {vectors: 0.4, words: 0.2}

group:
  embedding: {onnx_precision: int8}
  soft_alignment: {onnx_precision: int8}
  embedding_mpnet: {backend: onnx, onnx_precision: int8}
  soft_alignment_mpnet: {backend: onnx, onnx_precision: int8}
  tuned:
    model: cross-encoder/nli-deberta-v3-base
    epochs: 1
    chain: true
    mixed_precision: true # Without bfloat16 in the hardware, false is far quicker.
    onnx_precision: int8
