# @package _global_
# The recipe of the ready model fast@3. It never changes.
defaults:
- override /learner: ensemble@1
- override /features: fast@3
data:
  augment: 0.02
  augment_symbols: 0.04
  max_characters: 200000
group:
  embedding:
    _target_: sts.features.neural.embedding.Embedding
    model: Xenova/all-MiniLM-L6-v2
    name: minilm
    revision: null
    backend: auto
    onnx_file: null
    onnx_precision: int8
    pooling: null
    prompt: null
    prompt_name: null
    dimensions: null
    direction: null
    document_prompt: null
    training_data: null
  soft_alignment:
    _target_: sts.features.neural.soft_alignment.SoftAlignment
    model: Xenova/all-MiniLM-L6-v2
    name: minilm
    revision: null
    backend: auto
    onnx_file: null
    onnx_precision: int8
    pooling: null
    prompt: null
    prompt_name: null
    dimensions: null
    training_data: null
  weighted_overlap:
    _target_: sts.features.alignment.weighted_overlap.WeightedOverlap
  length:
    _target_: sts.features.alignment.weighted_overlap.Length
  details:
    _target_: sts.features.alignment.details.Details
  symbols:
    _target_: sts.features.alignment.symbols.Symbols
