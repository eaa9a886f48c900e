"""These groups find which words have a partner in the other text, and which details differ."""
