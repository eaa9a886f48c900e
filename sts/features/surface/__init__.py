"""Measures of shared characters, words and n-grams."""
