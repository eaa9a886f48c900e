# Precision of word n-grams up to 4, with a penalty for brevity.
_target_: sts.features.surface.translation.Bleu
