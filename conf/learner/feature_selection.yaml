# An SVR on the subset of features with the best cross-validated r.
_target_: sts.learners.FeatureSelectionRegressor
search: exhaustive
folds: 5
C: 1.0
gamma: 0.01
epsilon: 0.001
subsets_of: columns
max_subset_size: null
n_subsets: null
subset_limit: 4095
