# @package _global_
# Vo and Popescu's four layers. The paper does not name its regressor.
defaults:
  - override /learner: ensemble
  - override /features: multilayer
