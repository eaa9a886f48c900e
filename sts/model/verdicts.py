"""Chooses the threshold and the evidence for a model's verdicts, and gives them for many pairs."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple, Protocol, TypeAlias

from sts.data.pairs import Scale
from sts.features.chunks import choose_executor, map_chunks
from sts.features.feature_set import FeatureSet
from sts.model.inputs import GivenPair
from sts.model.languages import is_english
from sts.model.lookup import HasEdition
from sts.parallel.executor import Item, Result
from sts.validation import check_number
from sts.verdict import DIFFERENT, DOUBTFUL, SAME
from sts.verdict.judge import Judge

Scored: TypeAlias = tuple[GivenPair, float]

# On SemEval's scale this is 4: the same but for unimportant details.
_SHARE_OF_SCALE = 0.8


class Verdict(NamedTuple):
    """Says whether one text can stand in for another.

    Attributes:
        verdict: `same`; `doubtful` if the texts are similar but something conflicts; or
            `different` if they are not similar. It is None if a text is missing.
        differs: What conflicts, as the first and the second text write it: `order 17 / 71`.
            It is empty if the texts are the same.
        similarity: The model's score.
    """

    verdict: str | None
    differs: str
    similarity: float


class ModelLike(HasEdition, Protocol):
    """Names the attributes of a `Model` that decide its verdicts."""

    @property
    def features(self) -> FeatureSet: ...
    @property
    def scale(self) -> Scale: ...
    @property
    def threshold(self) -> float | None: ...


def checked_threshold(model: ModelLike, threshold: float | None) -> float:
    """Return the user's threshold, or a yes/no model's own, or four fifths of the scale."""
    low, high = model.scale
    threshold = model.threshold if threshold is None else threshold
    if threshold is None:
        return round(low + _SHARE_OF_SCALE * (high - low), 10)
    check_number("The threshold", threshold, low, high)
    return threshold


def judge_of(model: ModelLike) -> Judge:
    """Return the judge for a model. Only English models with a network use the cross-encoder."""
    english = is_english(model.edition or model.start_edition)
    has_network = any(group.uses_threads for group in model.features.groups.values())
    return Judge(is_english=english, uses_entailment=english and has_network)


def same_flags(
    model: ModelLike, scored: Iterable[Scored], count: int, threshold: float, workers: int
) -> Iterator[bool]:
    """Tell for each of `count` scored pairs whether it is `same`. This is the slow part."""
    work = partial(_same_flags, judge_of(model), threshold)
    return chain.from_iterable(judged(work, scored, count, workers))


def verdicts(
    model: ModelLike, scored: Iterable[Scored], flags: Iterable[float], threshold: float
) -> Iterator[Verdict]:
    """Yield the verdict on each scored pair, given its flag from `same_flags`."""
    judge = judge_of(model)
    for ((first, second), score), is_same in zip(scored, flags, strict=True):
        if first is None or second is None:
            yield Verdict(None, "", score)
        elif is_same:
            yield Verdict(SAME, "", score)
        else:
            verdict = DOUBTFUL if score >= threshold else DIFFERENT
            yield Verdict(verdict, judge.differs([(first, second)]), score)


def _same_flags(judge: Judge, threshold: float, scored: list[Scored]) -> list[bool]:
    similar = [[(a or "", b or "")] for (a, b), score in scored if score >= threshold]
    is_same = iter(judge.same(similar).tolist())
    return [score >= threshold and next(is_same) for _, score in scored]


def judged(
    work: Callable[[list[Item]], Result], items: Iterable[Item], count: int, workers: int
) -> Iterator[Result]:
    """Yield what a judge's method gives for each chunk of `count` items."""
    executor = choose_executor([], count, workers)
    return map_chunks(work, items, count, groups={}, executor=executor, description="Judging pairs")
