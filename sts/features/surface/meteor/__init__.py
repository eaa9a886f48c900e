"""METEOR: its score, its word aligner and the compiled search behind that."""
