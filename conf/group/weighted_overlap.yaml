# Shared and missing words, weighted by their rarity.
_target_: sts.features.alignment.weighted_overlap.WeightedOverlap
