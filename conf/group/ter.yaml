# One minus the rate of word edits, where moving a phrase is one edit.
_target_: sts.features.surface.translation.Ter
