"""Any WordNet measure between single words, for aligners and analyses."""

from collections.abc import Sequence
from typing import Any

from sts.arrays import Floats
from sts.features.knowledge.relatedness import GlossVector, HirstStOnge, Lesk
from sts.features.knowledge.word_match import Word
from sts.features.knowledge.wordnet import LinJiangConrath, Resnik, WordNetPath
from sts.validation import (
    check_choice,
)

_GROUPS = (LinJiangConrath, Resnik, WordNetPath, HirstStOnge, Lesk, GlossVector)


def word_similarities(
    first: Sequence[Word], second: Sequence[Word], measure: str = "lin", **settings: Any
) -> Floats:
    """Scores in [0, 1], with a row for each word of `first` and a column for each of `second`.

    A word is a lower-cased lemma and a part of speech: universal (`NOUN`), WordNet's (`n`) or
    empty. `measure` is a column of any WordNet group, and `settings` are that group's.
    """
    groups = {column: group for group in _GROUPS for column in group().columns()}
    check_choice("measure", measure, groups)
    group = groups[measure](**settings)
    group.prepare_measure()
    return group.word_similarities(first, second)[group.columns().index(measure)]
