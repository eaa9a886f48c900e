"""Stores a search index as a folder, with its rows, their vectors and their model."""
