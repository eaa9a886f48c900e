"""Estimates how long a build will take, by timing a few pairs on this machine."""

import logging
import random
import time
from collections.abc import Iterable, Sequence

import numpy as np

from sts.data.pairs import Pair
from sts.features.extraction import FeatureCache, distinct_pairs
from sts.features.served.group import calls_endpoint
from sts.runner.augmentation import rewrite_set
from sts.runner.spec import RunSpec
from sts.text.frozen.respelling import respell
from sts.wording import counted

log = logging.getLogger(__name__)

_CHARACTERS_TIMED = 12_000
# On one core, the learner of `fast` is fitted to so many pairs, and calibrated, in so many seconds.
_PAIRS_FITTED, _SECONDS_TO_FIT = 13_592, 90


def announce_duration(spec: RunSpec, tested: Sequence[Pair]) -> None:
    """Log how long it will take to compute the features that are not cached, and to fit."""
    training = [pair for each in spec.train for pair in each.scored().pairs]
    shares = spec.augment, spec.augment_symbols
    rewritten = (made.pair for each in spec.train for made in rewrite_set(each.scored(), *shares))
    pairs, _ = distinct_pairs([*training, *rewritten, *tested])
    pending = _pending(spec, pairs)
    seconds = _seconds_for(spec, pending) + _SECONDS_TO_FIT * (len(training) / _PAIRS_FITTED) ** 2
    log.info(
        "This will take about %s: there are features to compute for %s of %s. If it is "
        "interrupted, the same command goes on from there.",
        *(_in_words(seconds), f"{len(pending):,}", counted(len(pairs), "pair")),
    )


def _pending(spec: RunSpec, pairs: list[Pair]) -> list[Pair]:
    """Return the pairs whose features are not all in the feature cache."""
    groups = [group for group in spec.features.groups.values() if not group.learns]
    if any(map(calls_endpoint, groups)):  # Its vectors have a cache of their own.
        return pairs
    read, positions = distinct_pairs(map(respell, pairs) if spec.features.respell else pairs)
    is_missing = np.any([np.isnan(FeatureCache(group).read(read)[:, 0]) for group in groups], 0)
    return [pair for pair, at in zip(pairs, positions, strict=True) if is_missing[at]]


def _seconds_for(spec: RunSpec, pairs: list[Pair]) -> float:
    """Time the features of a sample, and scale that by the length of the texts."""
    if len(pairs) < 2 or _characters(pairs) <= _CHARACTERS_TIMED:
        return 0.0
    groups = spec.features.groups.values()
    for group in groups:
        group.prepare()
    # An endpoint's answers are cached, so an earlier build's sample would take no time.
    chance = random.Random(None if any(map(calls_endpoint, groups)) else 0)
    first, *rest = chance.sample(pairs, len(pairs))
    spec.features.extract_chunk([first])  # This loads what `prepare` leaves to the first use.
    ends = np.cumsum([len(a) + len(b) for a, b in rest])
    timed, started = rest[: np.searchsorted(ends, _CHARACTERS_TIMED) + 1], time.perf_counter()
    spec.features.extract_chunk(timed)
    return (time.perf_counter() - started) * _characters(pairs) / _characters(timed)


def _characters(pairs: Iterable[Pair]) -> int:
    return sum(map(len, {text for pair in pairs for text in pair}))


def _in_words(seconds: float) -> str:
    minutes = max(1, round(seconds / 60))
    return counted(minutes, "minute") if minutes < 120 else counted(round(minutes / 60), "hour")
