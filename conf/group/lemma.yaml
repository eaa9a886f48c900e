# The share of lemmas that the texts have in common.
_target_: sts.features.surface.overlap.LemmaOverlap
