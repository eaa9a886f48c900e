# @package _global_
# Each phase of two_phase with values of its own.
defaults:
  - svr
  - override /learner: two_phase

learner:
  phase_two_C: ${learner.C}
  phase_two_gamma: ${learner.gamma}
  phase_two_epsilon: ${learner.epsilon}

sweep:
  space:
    # A narrower kernel would send each of phase one's thousands of SVRs to libsvm.
    gamma: {high: 0.1}
    phase_two_C: {low: 0.01, high: 100.0, log: true}
    # Distances grow with the number of subsets, so this range reaches lower than phase one's.
    phase_two_gamma: {low: 0.00001, high: 10.0, log: true}
    phase_two_epsilon: {low: 0.001, high: 0.2, log: true}
