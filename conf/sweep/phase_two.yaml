# @package _global_
# Phase two of two_phase. Phase one keeps its values.
defaults: [both_phases]

sweep:
  space:
    C: null
    gamma: null
    epsilon: null
