# The groups of fast@2. It never changes.
drop: []
respell: true
passage_length: 128
groups:
- embedding
- soft_alignment
- weighted_overlap
- length
- details
- symbols
- distilled
