"""Compiles WordNet 3.0 once, with NLTK, into arrays that worker processes share."""
