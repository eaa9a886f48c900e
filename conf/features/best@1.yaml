# The groups of best@1. It never changes.
drop: []
groups:
- embedding
- soft_alignment
- embedding_mpnet
- soft_alignment_mpnet
- entailment
- entailment_probe
- alignment
- contrast
- weighted_overlap
- length
