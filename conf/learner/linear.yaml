# Ridge regression on standardised features.
_target_: sts.learners.LinearRegressor
alpha: 1.0
