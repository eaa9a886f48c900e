"""Reads the score in a judge's reply. A number that merely occurs in a reply is no score."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from sts.data.pairs import Scale

_THOUGHTS = re.compile(r".*</think>|<think>.*", re.DOTALL)
_SCORE = re.compile(
    r"""
    # It opens a line, though not as the first item of a list, or it follows a label.
    (?: ^[ *_`"'(\[]* (?!1\.\ ) | \b(?:score|rating|similarity|answer)(?:\ is)?[ *_`"':=]* )
    (?P<number> -?\d+(?:\.\d+)? ) (?: \ *(?:/|out\ of)\ *(?P<top>\d+) )? [*_`"')\]}]*
    # The line or the sentence ends, or a reason follows after a mark.
    (?= \.?[*_`"' \t\r]*$ | \.\  | \ *[-–—:,(]\ *[a-z"] )
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE | re.ASCII,
)


def score_in(text: str, tokens: Sequence[Mapping[str, Any]], scale: Scale) -> float | None:
    """Return the score that a reply gives, or None if it gives no single one on the scale.

    Args:
        text: The reply.
        tokens: Its tokens with their likeliest alternatives, as in OpenAI's `logprobs.content`.
            With them, the score is the mean over the digits that might have stood in its place.
        scale: The lowest and the highest score.
    """
    if not (stated := _find_score(text, scale)):
        return None
    chances = _chances(stated["number"], tokens, scale)
    if not (total := sum(chances.values())) > 0:
        return float(stated["number"])
    return sum(digit * chance for digit, chance in chances.items()) / total


def _find_score(text: str, scale: Scale) -> re.Match[str] | None:
    # Thoughts are blanked, and not cut out, so that positions still lead to tokens.
    found = list(_SCORE.finditer(_THOUGHTS.sub(lambda part: "\n" * len(part[0]), text)))
    numbers = {float(each["number"]) for each in found}
    tops = {float(each["top"]) for each in found if each["top"]}
    is_clear = len(numbers) == 1 and tops <= {scale.high}
    return found[0] if is_clear and scale.low <= numbers.pop() <= scale.high else None


def _chances(stated: str, tokens: Sequence[Mapping[str, Any]], scale: Scale) -> dict[int, float]:
    """Return the chance of each score in the place of the stated one, if the tokens tell it."""
    pieces = [each["token"] for each in tokens]
    found = _find_score("".join(pieces), scale)
    # A score of two digits may be two tokens, whose first says little.
    if not found or scale.high > 9:
        return {}
    token = tokens[bisect_right(list(accumulate(map(len, pieces))), found.start("number"))]
    digits = [str(digit) for digit in range(int(scale.low), int(scale.high) + 1)]
    chances = defaultdict[int, float](float)
    for each in token.get("top_logprobs") or ():
        if each["token"].strip() in digits and each["logprob"] is not None:
            chances[int(each["token"])] += math.exp(min(each["logprob"], 0.0))
    return chances if token["token"].strip() == stated and float(stated) in chances else {}
