# The ensemble learner of ready models. It never changes.
_target_: sts.learners.EnsembleRegressor
svr:
  _target_: sts.learners.SupportVectorRegressor
  C: 1.0
  gamma: 0.05
  epsilon: 0.05
  scaling: minmax
  relative_gamma: true
lightgbm:
  _target_: sts.learners.BoostedRegressor
  n_estimators: 500
  learning_rate: 0.03
  num_leaves: 15
  max_depth: 6
  min_child_samples: 5
  subsample: 0.8
  colsample_bytree: 0.5
  reg_alpha: 0.0
  reg_lambda: 5.0
  extra_trees: true
  monotone_constraints: null
svr_weight: 0.5
