# The share of characters in common pieces of text, wherever they stand.
_target_: sts.features.strings.GreedyStringTiling
min_length: 3
