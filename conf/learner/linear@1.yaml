# The linear learner of ready models. It never changes.
_target_: sts.learners.LinearRegressor
alpha: 1.0
