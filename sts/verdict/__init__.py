"""Decides whether one of two similar texts can stand in for the other, and says why not."""

SAME, DOUBTFUL, DIFFERENT = "same", "doubtful", "different"
