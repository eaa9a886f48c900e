# The share of characters in common pieces of text, wherever they stand.
_target_: sts.features.surface.strings.GreedyStringTiling
min_length: 3
