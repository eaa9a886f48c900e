"""These groups learn from a corpus which words belong together."""
