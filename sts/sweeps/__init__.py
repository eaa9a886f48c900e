"""Tunes a learner with Optuna, by cross-validation on the training pairs."""
