"""Finds duplicates and matches: a cheap similarity proposes pairs, and the model scores them."""

# The ways to find candidates. `auto` scores few texts in full, and prefers the model's encoder.
METHODS = ("auto", "embedding", "tfidf", "all")
# Each text proposes this many candidates.
NEIGHBOURS = 10
