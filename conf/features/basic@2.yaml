# The groups of basic@2. It never changes.
drop:
- unreadable_share
- unreadable_missing
respell: true
passage_length: 128
groups:
- weighted_overlap
- length
- details
- rouge
- symbols
