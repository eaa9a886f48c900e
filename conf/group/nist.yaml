# Shared word n-grams up to 5, weighted by their information.
_target_: sts.features.surface.translation.Nist
