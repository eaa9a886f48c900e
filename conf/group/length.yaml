# The number of words in the shorter and the longer text.
_target_: sts.features.length.Length
