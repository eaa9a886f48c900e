# The groups of multilingual@1. It never changes.
drop: []
respell: false
passage_length: 80
groups:
- tuned
