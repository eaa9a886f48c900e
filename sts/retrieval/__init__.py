"""Duplicates and search: a cheap similarity proposes pairs, and the model scores them."""

METHODS = ("auto", "embedding", "tfidf", "all")
"""How candidates are found. `auto` scores few texts in full, and prefers the model's encoder."""
NEIGHBOURS = 10
"""How many candidates each text proposes."""
