# The groups of fast_symbols, and a student of a tuned cross-encoder on the same encoder's tokens.
groups: [embedding, soft_alignment, weighted_overlap, length, details, symbols, distilled]
respell: true
passage_length: 128
