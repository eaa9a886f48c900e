# The groups of basic@2. It never changes.
drop:
- unreadable_share
- unreadable_missing
respell: true
groups:
- weighted_overlap
- length
- details
- rouge
- symbols
