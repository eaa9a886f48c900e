# The official SemEval baseline: the cosine of the two sets of raw tokens.
_target_: sts.features.surface.overlap.TokenCosine
