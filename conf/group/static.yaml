# How well each token is matched in the other text, by static vectors that need no download.
_target_: sts.features.neural.static.StaticVectors
vectors: static@1
