# The groups of balanced@2. It never changes.
drop: []
respell: true
passage_length: 128
topic:
  vectors: 0.4
  words: 0.2
cascade:
  group: tuned
  gate: embedding
  thresholds:
  - 0.0
  - 0.7
  lengths:
  - 16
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
