"""One module a file format. Each deals in rows of cells, and knows nothing of what they mean."""
