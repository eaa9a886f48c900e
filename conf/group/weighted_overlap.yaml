# Shared and missing words, weighted by their rarity.
_target_: sts.features.weighted_overlap.WeightedOverlap
