# Fragments that the two dependency trees share.
_target_: sts.features.structure.partial_trees.PartialTreeKernel
decay: 0.4
depth_decay: 0.4
