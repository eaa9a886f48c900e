# Jaro, Jaro-Winkler, longest common substring and subsequence, and Monge-Elkan.
_target_: sts.features.surface.strings.StringMeasures
