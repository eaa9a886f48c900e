# @package _global_
# Phase one of two_phase. Phase two keeps its values.
defaults: [both_phases]

sweep:
  space:
    phase_two_C: ${learner.phase_two_C}
    phase_two_gamma: ${learner.phase_two_gamma}
    phase_two_epsilon: ${learner.phase_two_epsilon}
