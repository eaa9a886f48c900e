# The groups of best@2. It never changes.
drop: []
respell: true
passage_length: 128
groups:
- embedding
- soft_alignment
- embedding_mpnet
- soft_alignment_mpnet
- weighted_overlap
- length
- details
- symbols
- tuned
