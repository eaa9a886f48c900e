# The cosine of vectors that encode each dependency tree's fragments.
_target_: sts.features.structure.distributed_trees.DistributedTreeKernel
dimension: 4096
decay: 0.1
