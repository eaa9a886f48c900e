# The lightgbm learner of ready models. It never changes.
_target_: sts.learners.BoostedRegressor
n_estimators: 100
learning_rate: 0.1
num_leaves: 15
max_depth: 4
min_child_samples: 5
subsample: 0.8
colsample_bytree: 0.5
reg_alpha: 0.0
reg_lambda: 5.0
extra_trees: true
monotone_constraints: null
