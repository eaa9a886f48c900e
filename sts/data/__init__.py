"""Provides sentence pairs, from the named data sets and from users' files."""
