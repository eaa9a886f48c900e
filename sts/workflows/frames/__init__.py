"""Deduplicates, matches and searches lists and data frames. The commands call these too."""
