# The groups of fast@1. It never changes.
drop: []
groups:
- embedding
- soft_alignment
- weighted_overlap
- length
- details
