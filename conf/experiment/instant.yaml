# @package _global_
# The quickest model, with a head that is cheap to evaluate.
defaults:
  - override /learner: lightgbm
  - override /features: instant

data:
  augment: 0.02
  max_characters: 200000

features:
  topic: {vectors: 0.1, words: 0.35}

learner:
  n_estimators: 100
  learning_rate: 0.1
  max_depth: 4
