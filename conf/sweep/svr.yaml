# @package _global_
# The SVR of whichever learner is chosen. Both phases of two_phase get the same values.
defaults: [base]

sweep:
  space:
    C: {low: 0.01, high: 100.0, log: true}
    gamma: {low: 0.001, high: 10.0, log: true}
    epsilon: {low: 0.001, high: 0.2, log: true}
