"""Correlations with the gold scores, their intervals, and tests between systems."""
