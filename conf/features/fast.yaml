# MiniLM through ONNX, with features that need no other download.
groups: [embedding, soft_alignment, weighted_overlap, length, details]
