# Shared and missing words, weighted by their rarity, and the texts' lengths.
_target_: sts.features.weighted_overlap.WeightedOverlap
