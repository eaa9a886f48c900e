# Layer 4: partial and distributed tree kernels, and syntactic generalisation.
source: Vo and Popescu
members: [partial_tree_kernel, distributed_tree_kernel, syntactic_generalisation]
