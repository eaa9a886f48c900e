"""Texts that differ only in how they were typed or encoded are given one spelling."""

import re
import unicodedata

_TYPOGRAPHY = str.maketrans(
    {
        **dict.fromkeys("‘’‚‛′`´", "'"),
        **dict.fromkeys("“”„‟″«»", '"'),
        **dict.fromkeys("‐‑‒–—―−", "-"),
        # Soft hyphen, zero-width space, direction marks, word joiner and byte-order mark.
        **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff"),
    }
)
_CONTROLS_AND_SURROGATES = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def normalise(text: str) -> str:
    """Return Unicode NFKC with straight quotes, plain hyphens and single spaces. Case is kept."""
    if not text.isascii():
        # Twice: NFKC takes some marks apart, and makes others.
        text = unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY))
    elif text.isprintable() and "`" not in text:
        return " ".join(text.split()) if "  " in text else text.strip()
    return " ".join(_CONTROLS_AND_SURROGATES.sub(" ", text.translate(_TYPOGRAPHY)).split())
