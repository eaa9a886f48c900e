# @package _global_
# The most accurate model.
defaults:
  - override /learner: ensemble
  - override /features: best

data:
  augment: 0.005

# Through torch even where the Hub has an ONNX export, since the figures were measured that way.
group:
  embedding_mpnet: {backend: torch}
  soft_alignment_mpnet: {backend: torch}
  entailment: {backend: torch}
  entailment_probe: {backend: torch, pooling: both}
