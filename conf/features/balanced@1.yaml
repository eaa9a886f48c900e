# The groups of balanced@1. It never changes.
drop: []
respell: true
groups:
- embedding
- soft_alignment
- weighted_overlap
- length
- details
- symbols
- tuned
