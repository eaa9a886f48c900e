"""Sentence pairs: the named data sets, and the reading and writing of users' files."""
