# The groups of fast@3. It never changes.
drop: []
respell: true
passage_length: 128
topic:
  vectors: 0.4
  words: 0.2
cascade: null
groups:
- embedding
- soft_alignment
- weighted_overlap
- length
- details
- symbols
