# The number of words in the shorter and the longer text.
_target_: sts.features.alignment.weighted_overlap.Length
