"""Gives one spelling to texts that were typed differently, without losing what a number says."""

import regex

from sts.text.frozen.normalise import normalise

# Unicode's normal form flattens these, and would make 102 of 10², and 11/2 of 1½.
_RAISED = regex.compile(r"[\p{Decomposition_Type=Super}--[ªº™℠]]+", regex.VERSION1)
_LOWERED = regex.compile(r"(?<=\d)\p{Decomposition_Type=Sub}+")
_SET_APART = regex.compile(r"\p{Decomposition_Type=Fraction}|\p{Decomposition_Type=Circle}")


def exact_spelling(text: str) -> str:
    """Return the text as `normalise` does, but with `10^2` for `10²` and `1 1/2` for `1½`."""
    if not text.isascii():
        text = _SET_APART.sub(r" \g<0> ", _LOWERED.sub(r"_\g<0>", _RAISED.sub(r"^\g<0>", text)))
    return normalise(text)
