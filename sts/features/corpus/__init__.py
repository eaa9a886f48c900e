"""Measures that learn from a corpus which words belong together."""
