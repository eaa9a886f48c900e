"""Finds duplicates and matches: a cheap similarity proposes pairs, and the model scores them."""

# The ways to find candidates. `auto` scores few texts in full, and prefers the model's encoder.
METHODS = ("auto", "embedding", "tfidf", "both", "all")
# Which rows `dedupe` removes: those with the verdict `same`, or all that reach the threshold.
REMOVALS = ("same", "similar")
# Each text proposes this many candidates.
NEIGHBOURS = 10
# In the score of a match, the characters weigh this much beside the model.
CHARACTERS = 0.5
# A search lists this many texts, unless a threshold is given.
TOP = 10
INDEX_MANIFEST = "index.json"
