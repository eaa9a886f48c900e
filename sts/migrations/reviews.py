"""Finds the decisions that the review page of release 0.2.0 left in a browser's storage."""

from sts.storage.digests import text_key

_KEY_BYTES = 9


def first_format_key(first: str, second: str) -> str:
    """Return the key under which that page stored `1` or `0` for two texts."""
    return f"sts-review-1:{text_key(*sorted((first, second)))[:_KEY_BYTES].hex()}"
