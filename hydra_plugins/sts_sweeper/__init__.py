"""Hydra imports all of this package at every start, so the work is done in `sts.workbench`."""
