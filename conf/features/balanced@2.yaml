# The groups of balanced@2. It never changes.
drop: []
respell: true
passage_length: 128
topic:
  vectors: 0.4
  words: 0.2
cascade:
  group: tuned
  thresholds:
  - 0.3
  - 0.66
  lengths:
  - 24
  - 48
  width: 0.08
groups:
- embedding
- soft_alignment
- weighted_overlap
- length
- details
- symbols
- tuned
