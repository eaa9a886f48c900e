# The cosine of the sets of character n-grams, for each size.
_target_: sts.features.surface.overlap.CharacterNgrams
sizes: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]
