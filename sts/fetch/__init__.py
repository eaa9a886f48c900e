"""Declared files, fetched from the cache, the mirror or their pinned URLs, and verified."""
