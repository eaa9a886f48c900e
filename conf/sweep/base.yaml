# @package _global_
# What every sweep shares. A file of your own needs only `defaults: [base]` and a `space`.
sweep:
  trials: 50 # In all: the same command resumes the study, and a larger number extends it.
  max_pairs: null # Tune on a seeded sample of the training pairs. The winner learns from all.
  parallel: null # Trials at a time; by default the launcher's n_jobs, or one.
  storage: null # An Optuna URL; by default optuna.db beside the MLflow store.
  study: null # Its name there; by default made from all that decides a trial's score.
  space: {}

hydra:
  mode: MULTIRUN
  sweeper:
    _target_: hydra_plugins.sts_sweeper.sweeper.OptunaSweeper
