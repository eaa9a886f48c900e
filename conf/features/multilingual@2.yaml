# The groups of multilingual@2. It never changes.
drop: []
respell: false
passage_length: 80
topic:
  vectors: 0.6
  window: 96
cascade: null
groups:
- tuned
