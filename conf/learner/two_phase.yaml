# One SVR for each subset of the features, then one SVR on their predictions.
_target_: sts.learners.TwoPhaseRegressor
C: 1.0
gamma: 0.01
epsilon: 0.001
phase_two_C: null
phase_two_gamma: null
phase_two_epsilon: null
phase_two_solver: auto
out_of_fold: false
folds: 5
subsets_of: columns
max_subset_size: null
n_subsets: null
subset_limit: 4095
