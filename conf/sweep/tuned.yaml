# @package _global_
# How the group `tuned` is tuned. Every fold of a trial tunes it anew, so start with few pairs.
defaults: [base]

sweep:
  trials: 10
  space:
    group:
      tuned:
        learning_rate: {low: 1.0e-4, high: 2.0e-3, log: true}
        rank: [4, 8, 16]
        epochs: {low: 1, high: 4, integer: true}
