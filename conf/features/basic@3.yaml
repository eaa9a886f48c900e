# The groups of basic@3. It never changes.
drop:
- unreadable_share
- unreadable_missing
respell: true
passage_length: 128
topic:
  words: 0.35
cascade: null
groups:
- weighted_overlap
- length
- details
- rouge
- symbols
