# The groups of basic@1. It never changes.
drop: []
groups:
- weighted_overlap
- length
- details
- rouge
