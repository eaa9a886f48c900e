"""A word tells more the rarer it is, by the English frequencies that wordfreq ships."""

import math
from functools import cache
from importlib import metadata

_MOST_INFORMATION = 7.0
_RARE_FROM = 5.0


def information(word: str) -> float:
    """Return -log10 of a lower-cased word's frequency: 1.3 for `the`, and 7 at most."""
    frequency = _frequencies().get(word)
    return min(-math.log10(frequency), _MOST_INFORMATION) if frequency else _MOST_INFORMATION


@cache
def common_words(limit: float) -> frozenset[str]:
    """Return the words whose `information` is below a limit of 6 at most."""
    least = 10**-limit
    return frozenset(word for word, frequency in _frequencies().items() if frequency > least)


def is_rare(word: str) -> bool:
    """Tell whether a lower-cased word makes up ten in a million words at most."""
    return information(word) >= _RARE_FROM


def information_of_rare(word: str) -> float:
    """Return `information` from a longer list, which loads on need, and 8 at most."""
    return information(word) if word in _frequencies() else _rare_words().get(word, 8.0)


def rarity_resources() -> dict[str, str]:
    """Return wordfreq's major and minor version, with which alone the frequencies change."""
    return {"wordfreq": ".".join(metadata.version("wordfreq").split(".")[:2])}


@cache
def _frequencies() -> dict[str, float]:
    from wordfreq import get_frequency_dict

    # The small list ends at one in a million, and loads in a tenth of the large one's time.
    return get_frequency_dict("en", "small")


@cache
def _rare_words() -> dict[str, float]:
    from wordfreq import available_languages, read_cBpack

    # The list has a band for each hundredth. Beyond these, it is mostly typos and names.
    bands = read_cBpack(available_languages("large")["en"])[:750]
    return {
        word: value
        for band, words in enumerate(bands)
        if (value := band / 100) >= 5.99
        for word in words
    }
