"""Analyses of where and why a system errs."""
