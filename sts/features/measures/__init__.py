"""Plain algorithms behind the feature groups."""
