"""Words counts for messages and reports."""


def counted(number: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun, such as `1 row` or `1,200 rows`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
