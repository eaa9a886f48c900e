"""Recognises the texts that people and programs write where they have nothing to say."""

import regex

_PLACEHOLDERS = frozenset(
    """
    na none nil null nan nat undefined unknown unspecified missing empty blank tbd tba tbc
    notavailable notapplicable notspecified notprovided notgiven notknown notstated notset
    nodata notext novalue nocomment noanswer noresponse nodescription nosubject notitle untitled
    deleted removed redacted
    """.split()  # noqa: SIM905
)
_MARKS = regex.compile(r"[\p{P}\p{Z}\p{C}<>]+")
_LONGEST = 24


def is_placeholder(text: str) -> bool:
    """Tell whether a text is blank, only punctuation, or a stand-in such as `N/A` or `unknown`."""
    text = text.strip()
    if len(text) > _LONGEST:
        return False
    letters = _MARKS.sub("", text).casefold()
    return not letters or letters in _PLACEHOLDERS
