"""Matches the words or passages of two texts, with only the resources that the model uses."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sts.arrays import Floats
from sts.data.pairs import UNIT_SCALE, Pair, Scale
from sts.features.feature_set import FeatureSet
from sts.features.surface.meteor import STAGE_RESOURCES, Meteor
from sts.model.explanation.parts import AlignedWord, Alignment, MatchedPassage
from sts.text.differences import Differences, differences
from sts.text.sentence import Sentence

# On SemEval's scale this is 2, below which two texts share no more than a topic.
_LEAST_MATCH = 0.4


def compare_parts(
    features: FeatureSet, similarity: Callable[[list[Pair]], Floats], scale: Scale, pair: Pair
) -> tuple[Alignment, list[MatchedPassage], Differences]:
    """Return the matched words of short texts or passages of long ones, and what differs.

    `similarity` gives the model's scores from 0 to 1, and `scale` is that on which to show them.
    """
    sentences = Sentence(pair[0]), Sentence(pair[1])
    if not (passages := features.passages(pair)):
        return align_words(features, *sentences), [], differences(*sentences)
    shares = similarity([(each.text, each.counterpart) for each in passages])
    scores = UNIT_SCALE.convert(shares, to=scale).tolist()
    matched = [
        MatchedPassage(side, text, other if is_match else None, share, score)
        for (side, text, other, share), score, is_match in zip(
            passages, scores, shares >= _LEAST_MATCH, strict=True
        )
    ]
    return Alignment("passages", [], []), matched, differences(*sentences)


def align_words(features: FeatureSet, first: Sentence, second: Sentence) -> Alignment:
    """Align by the model's encoder if it has one for words, or else as METEOR does."""
    if (group := features.group_that("aligns_words")) and first.text and second.text:
        return _soft(group, first, second)
    held = features.resources()
    stages = ["exact", "stem", *(stage for stage, name in STAGE_RESOURCES.items() if name in held)]
    matches = Meteor(stages).alignment(first, second) if first.words and second.words else []
    return Alignment(
        "meteor",
        _one_to_one(first.words, matches),
        _one_to_one(second.words, ((j, i, stage) for i, j, stage in matches)),
    )


def _soft(group: Any, first: Sentence, second: Sentence) -> Alignment:
    sides = (
        [AlignedWord(each.word, each.partner_position, "soft", each.similarity) for each in side]
        for side in group.align(first.raw, second.raw)
    )
    return Alignment("soft", *sides)


def _one_to_one(words: Sequence[str], matches: Iterable[tuple[int, int, str]]) -> list[AlignedWord]:
    aligned = [AlignedWord(word, None, None, 0.0) for word in words]
    for own, partner, stage in matches:
        aligned[own] = AlignedWord(words[own], partner, stage, 1.0)
    return aligned
