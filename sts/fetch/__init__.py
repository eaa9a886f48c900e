"""Fetches declared files from the cache, the mirror or their pinned URLs, and verifies them."""
