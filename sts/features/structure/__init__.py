"""These groups compare dependency parses."""
