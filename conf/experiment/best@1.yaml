# @package _global_
# The recipe of the ready model best@1. It never changes.
defaults:
- override /learner: ensemble@1
- override /features: best@1
data:
  augment: 0.005
group:
  contrast:
    source: After the error analysis of Shareghi 2013
    members:
    - details
    - roles
  embedding:
    _target_: sts.features.neural.embedding.Embedding
    model: Xenova/all-MiniLM-L6-v2
    name: minilm
    revision: null
    backend: auto
    onnx_file: null
    onnx_precision: float32
    pooling: null
    training_data: null
  soft_alignment:
    _target_: sts.features.neural.soft_alignment.SoftAlignment
    model: Xenova/all-MiniLM-L6-v2
    name: minilm
    revision: null
    backend: auto
    onnx_file: null
    onnx_precision: float32
    pooling: null
    training_data: null
  embedding_mpnet:
    _target_: sts.features.neural.embedding.Embedding
    model: sentence-transformers/all-mpnet-base-v2
    name: mpnet
    revision: null
    backend: torch
    onnx_file: null
    onnx_precision: float32
    pooling: null
    training_data: null
  soft_alignment_mpnet:
    _target_: sts.features.neural.soft_alignment.SoftAlignment
    model: sentence-transformers/all-mpnet-base-v2
    name: mpnet
    revision: null
    backend: torch
    onnx_file: null
    onnx_precision: float32
    pooling: null
    training_data: null
  entailment:
    _target_: sts.features.neural.cross_encoder.Entailment
    model: cross-encoder/nli-MiniLM2-L6-H768
    name: nli
    revision: null
    backend: torch
    onnx_file: null
    training_data: null
  entailment_probe:
    _target_: sts.features.neural.probe.EntailmentProbe
    model: cross-encoder/nli-MiniLM2-L6-H768
    name: nli
    revision: null
    backend: torch
    onnx_file: null
    training_data: null
    pooling: both
  alignment:
    _target_: sts.features.alignment.word_alignment.WordAlignment
    vector_corpus:
    - wikipedia
    - wordnet
    idf_corpus: wordnet
  details:
    _target_: sts.features.alignment.details.Details
  roles:
    _target_: sts.features.alignment.roles.Roles
  weighted_overlap:
    _target_: sts.features.alignment.weighted_overlap.WeightedOverlap
  length:
    _target_: sts.features.alignment.weighted_overlap.Length
