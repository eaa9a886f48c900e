# Layer 1: longest common substring and subsequence, and greedy string tiling.
source: Vo and Popescu
members: [string, tiling]
drop: [jaro, jaro_winkler, monge_elkan]
