"""This module finds emoji and emoticons, and reads their Unicode names."""

import re
import unicodedata

import regex

from sts.text.frozen.details import Mention

_PICTURE = r"[[\p{Extended_Pictographic}\p{So}]--[°©®♯♭\ufffd]]"
_VARIANT = r"[\ufe0e\ufe0f\p{Emoji_Modifier}]"
# A row of stars is one rating, and two regional indicators are one flag.
_EMOJI = regex.compile(
    rf"(?:[★☆⭐]\ufe0f?)+|\p{{Regional_Indicator}}{{2}}"
    rf"|{_PICTURE}{_VARIANT}*(?:\u200d{_PICTURE}{_VARIANT}*)*",
    regex.VERSION1,
)
_VARIANTS = regex.compile(_VARIANT)
_EMOTICON = re.compile(r"[:;](?<![^\s!.][:;])-?[()DP]+(?![^\s!.])")
# Emoji of one mood say much the same. The first that fits a name counts.
_MOODS = {
    "bad": re.compile(
        r"broken heart|thumbs down|cross mark|ballot x|multiplication x|no entry|crying|frown|angry"
        r"|pouting|disappointed|worried|weary|tired face|pensive|confused|confounded|unamused"
        r"|anguished|fear|persevering|nauseated|vomiting|rolling eyes|symbols covering|of poo"
    ),
    "good": re.compile(
        r"smil|grin|joy|laugh|wink|heart|kiss|hugging|party|clapping|thumbs up|ok hand|check mark"
    ),
}
_FILLERS = re.compile(r"\b(?:sign|symbol|face|heavy|black|white|large|with|of|and)\b")


def emoji(text: str) -> list[Mention]:
    """Return the emoji of a normalised text, to be compared by mood or else as pictures."""
    found = [] if text.isascii() else [Mention(each, _value(each)) for each in _EMOJI.findall(text)]
    if ":" in text or ";" in text:
        faces = _EMOTICON.findall(text)
        found += [Mention(face, "bad" if "(" in face else "good") for face in faces]
    return found


def without_variants(text: str) -> str:
    """Return a text without the marks that choose an emoji's style or skin tone."""
    return _VARIANTS.sub("", text)


def name_of(picture: str) -> list[str]:
    """Return the telling words in the name of a single picture: `slice pizza`. Others have none."""
    bare = without_variants(picture)
    name = unicodedata.name(bare, "").lower() if len(bare) == 1 else ""
    return _FILLERS.sub("", name).split()


def _value(picture: str) -> str:
    name = unicodedata.name(picture[0], "").lower()
    moods = (mood for mood, pattern in _MOODS.items() if pattern.search(name))
    return next(moods, without_variants(picture))
