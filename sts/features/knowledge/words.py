"""Compares single words by any WordNet measure, for aligners and analyses."""

from collections.abc import Sequence
from typing import Any

from sts.arrays import Floats
from sts.features.knowledge.gloss_vector import GlossVector
from sts.features.knowledge.hirst_st_onge import HirstStOnge
from sts.features.knowledge.lesk import Lesk
from sts.features.knowledge.word_match import Word
from sts.features.knowledge.wordnet import LinJiangConrath, Resnik, WordNetPath
from sts.validation import check_choice

_GROUPS = (LinJiangConrath, Resnik, WordNetPath, HirstStOnge, Lesk, GlossVector)


def word_similarities(
    first: Sequence[Word], second: Sequence[Word], measure: str = "lin", **settings: Any
) -> Floats:
    """Compare each word of one list with each word of another.

    Args:
        first: Words, each a lower-cased lemma and a part of speech: universal (`NOUN`), WordNet's
            (`n`) or empty.
        second: Other words.
        measure: The name of a column of any WordNet group.
        **settings: The settings of that group.

    Returns:
        Scores from 0 to 1, with a row for each word of `first` and a column for each of `second`.
    """
    groups = {column: group for group in _GROUPS for column in group().columns()}
    group = groups[check_choice("measure", measure, groups)](**settings)
    group.check_settings()
    return group.word_similarities(first, second)[group.columns().index(measure)]
