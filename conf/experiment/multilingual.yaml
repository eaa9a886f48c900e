# @package _global_
# One model for many languages. Its ready model learned from data=sts2017-mixed.
defaults:
  - override /learner: linear
  - override /features: multilingual

data:
  max_characters: 200000

features:
  topic: {vectors: 0.6, window: 96} # Two languages share no words.

group:
  tuned:
    model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    onnx_precision: int8
