"""Reads the score in a judge's reply. A number that merely occurs in a reply is no score."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from sts.data.pairs import Scale

_THOUGHTS = re.compile(r".*</think>|<think>.*", re.DOTALL)
# The number opens the reply, is its last line, or follows a label. No word goes on from it.
_SCORE = re.compile(
    r"""(?: \A\W*? | \n\W*?(?=[\d.]+\W*\Z) | \b(?:score|rating|similarity|answer)(?:\ is)?\W*? )
    (?P<number> -?\d+(?:\.\d+)? )
    (?: \ *(?:/|out\ of)\ *(?P<top>\d+) )?
    [*_`"'\])}]* (?: \.?[*_`"']*[ \t\r]*$ | \ *[-–—:,(]\ *[^\W\d] | (?<!\b1)\.\ | (?<=:\ 1)\.\ )""",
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
    pieces = [each["token"] for each in tokens]
    found = _find_score("".join(pieces), scale)
    # A score of two digits may be two tokens, whose first says little.
    if not found or found["number"] != stated["number"] or not 0 <= scale.low < scale.high <= 9:
        return float(stated["number"])
    ends = accumulate(map(len, pieces))
    token = next(
        each for each, end in zip(tokens, ends, strict=True) if end > found.start("number")
    )
    if token["token"].strip() != stated["number"]:
        return float(stated["number"])
    return _expected_digit(token, scale)


def _find_score(text: str, scale: Scale) -> re.Match[str] | None:
    # Thoughts are blanked, and not cut out, so that positions still lead to tokens.
    found = list(_SCORE.finditer(_THOUGHTS.sub(lambda part: " " * len(part[0]), text)))
    numbers = {float(each["number"]) for each in found}
    tops = {float(each["top"]) for each in found if each["top"]}
    is_clear = len(numbers) == 1 and tops <= {scale.high}
    return found[0] if is_clear and scale.low <= numbers.pop() <= scale.high else None


def _expected_digit(token: Mapping[str, Any], scale: Scale) -> float:
    digits = {str(digit) for digit in range(math.ceil(scale.low), math.floor(scale.high) + 1)}
    chances = [
        (int(each["token"]), math.exp(min(each["logprob"], 0.0)))
        for each in token.get("top_logprobs") or ()
        if each["token"].strip() in digits and each["logprob"] is not None
    ]
    total = sum(chance for _, chance in chances)
    if not total > 0:
        return float(token["token"])
    return sum(digit * chance for digit, chance in chances) / total
