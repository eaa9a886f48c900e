"""Sentence pairs: their readers, the declared data sets and the training protocols."""
