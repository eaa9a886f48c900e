"""Matches the words of two texts, with no resource but those that the model uses anyway."""

from collections.abc import Iterable, Sequence

from sts.features.feature_set import FeatureSet
from sts.features.neural.soft_alignment import SoftAlignment
from sts.features.surface.meteor import STAGE_RESOURCES, Meteor
from sts.model.explanation import AlignedWord, Alignment
from sts.text.sentence import Sentence


def align_words(features: FeatureSet, first: Sentence, second: Sentence) -> Alignment:
    """Align by the model's encoder if it has one for words, or else as METEOR does."""
    for group in features.groups.values():
        if isinstance(group, SoftAlignment) and first.text and second.text:
            return _soft(group, first, second)
    held = features.resources()
    stages = ["exact", "stem", *(stage for stage, name in STAGE_RESOURCES.items() if name in held)]
    matches = Meteor(stages).alignment(first, second) if first.words and second.words else []
    return Alignment(
        "meteor",
        _one_to_one(first.words, matches),
        _one_to_one(second.words, ((j, i, stage) for i, j, stage in matches)),
    )


def _soft(group: SoftAlignment, first: Sentence, second: Sentence) -> Alignment:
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
