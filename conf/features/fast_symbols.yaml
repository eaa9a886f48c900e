# The groups of fast, with signs, units and emoji, on respelled pairs. Set data.augment_symbols too.
groups: [embedding, soft_alignment, weighted_overlap, length, details, symbols]
respell: true
passage_length: 128
