# The groups of fast_symbols, and a tuned cross-encoder. Training needs the torch extra.
groups: [embedding, soft_alignment, weighted_overlap, length, details, symbols, tuned]
respell: true
passage_length: 128
