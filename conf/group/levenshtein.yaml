# Edit distance over characters, as a similarity.
_target_: sts.features.surface.strings.LevenshteinSimilarity
