# Two encoders and an inference model, with word alignment and contrasts. Needs the torch extra.
groups:
  [embedding, soft_alignment, embedding_mpnet, soft_alignment_mpnet, entailment, entailment_probe,
   alignment, contrast, weighted_overlap, length]
