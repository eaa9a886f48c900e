"""This package correlates predictions with gold scores, and tests whether systems differ."""
