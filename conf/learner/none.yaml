# No learning: one feature as it is.
_target_: sts.learners.PassThroughRegressor
column: null
