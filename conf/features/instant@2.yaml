# The groups of instant@2. It never changes.
drop: []
respell: false
passage_length: 128
topic:
  vectors: 0.1
  words: 0.35
cascade: null
groups:
- static
