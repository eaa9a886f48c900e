"""Semantic textual similarity: how alike two sentences are in meaning, from 0 to 5."""
