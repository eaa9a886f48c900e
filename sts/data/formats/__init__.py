"""One reader a file format. Each gives rows of cells, and knows nothing of what they mean."""
