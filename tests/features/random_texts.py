"""Seeded inputs for the measures: any Unicode for Hypothesis, and strings for brute force."""

import random

from hypothesis import strategies as st

_ENGLISH = """
    the a A an cat cats Cats sat sits on by is was not only nor and to from big large sofa couch
    safe unsafe Okafor UN May Monday today half hour twice day per cent twenty five hundred million
    km can't CANNOT isn't 's n't U.S. e.g.
    0 3 4.5 1,000 3rd 1999 1e999 -1 nan inf % ? ! , . : " ' ` - _
"""
_ODD = [
    *"Поезд café cafe\u0301 火车晚点 ภาษา हिन्दी İ ß ǅ ſ ﬁ ﷺ 🙂 👩\u200d🔬 𝐀 𠀀 ’ “ ´".split(),  # noqa: SIM905
    *"مرحبا שלום \u202e \u200f \u0301 \u0345 \u20dd \ufe0f \u00ad \u200b \ufeff".split(),  # noqa: SIM905
    *"٣ ١٩٩٩ ३ ３ ² ½ ① Ⅷ 〇 ፩ 𝟗".split(),  # noqa: SIM905
    *"\x00\x1c\x7f\x85\t\n\r\xa0\u2028\u3000\ud800\udfff\uffff\U0010ffff",
    "9" * 400,
    "ab" * 50,
]
_ENGLISH_PIECES = st.sampled_from(_ENGLISH.split())
# Unlike the default alphabet, this one has the surrogates.
_ANY_PIECES = _ENGLISH_PIECES | st.sampled_from(_ODD) | st.text(st.characters(), max_size=3)


def _joined(pieces):
    spaced = st.tuples(pieces, st.sampled_from([" ", " ", ""])).map("".join)
    return st.lists(spaced, max_size=10).map("".join)


texts = _joined(_ENGLISH_PIECES) | _joined(_ANY_PIECES)
# Independent texts seldom share much, so some pairs get a common part.
pairs = st.tuples(texts, texts) | st.builds(lambda a, b, c: (a + b, b + c), texts, texts, texts)


def letter_pairs(count, longest, letters="abc", seed=0):
    """Short strings over few letters, so that repeats and ties are common."""
    generator = random.Random(seed)

    def draw():
        return "".join(generator.choices(letters, k=generator.randint(1, longest)))

    return [(draw(), draw()) for _ in range(count)]
