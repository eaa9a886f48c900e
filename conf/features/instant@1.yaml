# The groups of instant@1. It never changes.
drop: []
respell: false
passage_length: 128
groups:
- static
