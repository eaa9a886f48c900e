"""A model joins features, a learner and a scale, which together turn two texts into a score."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, overload

import numpy as np
from sklearn.base import BaseEstimator

from sts.arrays import Floats, State
from sts.data.pairs import UNIT_SCALE, Pair, Scale
from sts.errors import ConfigError, StsError
from sts.features.chunks import choose_executor, map_chunks
from sts.features.extraction import distinct_pairs
from sts.features.feature_set import Extracted, FeatureSet
from sts.features.identity import code_digest, group_identity
from sts.kinds import with_dotted_names, with_kinds
from sts.learners import PassThroughRegressor
from sts.learners.state import export_learner, restore_learner
from sts.model.calibration import Calibration, conformal_quantile
from sts.model.explanation import Explanation, shapley_values
from sts.model.inputs import GivenPair, checked_pairs, complete, pairs_from_arguments
from sts.model.languages import language_checked, with_language_check
from sts.model.lookup import edition_in
from sts.model.storage import (
    export_features,
    read_state,
    restore_features,
    staged_state,
    state_checksum,
)
from sts.model.verdicts import Verdict, checked_threshold, same_flags, verdicts
from sts.parallel.cluster import on_cluster
from sts.text.frozen.normalise import normalise
from sts.validation import invalid

log = logging.getLogger(__name__)

IDENTICAL, EMPTY, MISSING = "identical texts", "empty text", "missing text"
_FIRST_READY_MODELS = ("fast", "best", "basic")
_Measure = Callable[[list[Pair]], Floats]


@dataclass(frozen=True, eq=False)
class Model:
    """Scores how alike two texts are in meaning.

    Get one from `sts.load`, or from the record of a run. It never changes: `dataclasses.replace`
    gives a copy with, say, another `threshold` or `max_characters`.

    Attributes:
        features: The fitted feature groups, which turn a pair of texts into numbers.
        learner: The fitted regressor, which turns those numbers into a score.
        scale: The lowest and the highest score. Every score lies within them.
        threshold: For a model of yes/no labels, the score from which the answer is yes.
        max_characters: The longest text that the model accepts.
        training: The config of the run that made the model, and the checksums of its training sets.
        background: The features of a few typical training pairs, against which a score is
            explained.
        residuals: The absolute errors of cross-validation in rising order. It is None if the run
            did not cross-validate, and the model then has no intervals.
        edition: The edition of a ready model, such as `fast@1`, or None for any other model.
        calibration: How those errors vary with the score. Without it, or with other `residuals`
            than its own, all intervals are equally wide.
    """

    features: FeatureSet
    learner: BaseEstimator
    scale: Scale
    threshold: float | None = None
    max_characters: int = 10_000
    training: dict[str, Any] = field(default_factory=dict)
    background: Floats | None = None
    residuals: Floats | None = None
    edition: str | None = None
    calibration: Calibration | None = None

    def __post_init__(self) -> None:
        own, given = self.calibration, self.residuals
        if own and (given is None or not np.array_equal(own.residuals, given)):
            object.__setattr__(self, "calibration", None)

    @property
    def start_edition(self) -> str | None:
        """Return the edition of the ready model on which this one was trained, if there is one."""
        config = self.training.get("config", {})
        # Before there were editions, a model noted only the plain name.
        first = f"{config['start']}@1" if config.get("start") in _FIRST_READY_MODELS else None
        edition: str | None = config.get("start_edition", first)
        return edition

    def predict(
        self, pairs: Iterable[Any], *, workers: int = -1, cluster: str | None = None
    ) -> Floats:
        """Score pairs of texts.

        A score depends neither on the order of the two texts nor on the other pairs. Equal texts
        get the top of the scale, and an empty text gets the bottom with any other.

        Args:
            pairs: A list, array or series of pairs, a data frame, or records. Among more than two
                columns, those of text are found as in a file. None and NaN are missing texts.
            workers: The number of processes for many pairs; -1 is as many as pay off.
            cluster: The address of a Dask scheduler, whose workers then do all the work.

        Returns:
            An array with the score of each pair, in the order given. It is NaN if a text is
            missing.

        Raises:
            DataError: If a pair is not two texts, it is unclear which columns hold them, or a
                text is longer than `max_characters`.
        """
        given = self._given(pairs)
        rows, whole = complete(given)
        distinct, positions = distinct_pairs(whole)
        scores = np.full(len(given), np.nan)
        with on_cluster(cluster):
            found = self._stream(self._similarities, distinct, len(distinct), workers)
            scores[rows] = np.fromiter(found, float)[positions]
        return scores

    def matrix(
        self, first: Any, second: Any = None, *, workers: int = -1, cluster: str | None = None
    ) -> Any:
        """Score every text of one list with every text of another.

        Args:
            first: A list, array or series of texts. None and NaN are missing texts.
            second: Another. Without it, `first` is scored with itself, each pair once.
            workers: The number of processes for many pairs; -1 is as many as pay off.
            cluster: The address of a Dask scheduler, whose workers then do all the work.

        Returns:
            An array with a row for each text of `first` and a column for each of `second`, and NaN
            where one is missing. If either is a series, it is a data frame that keeps their index.

        Raises:
            DataError: If they are not lists of texts, or a text is longer than `max_characters`.
        """
        from sts.model.matrix import score_matrix

        with on_cluster(cluster):
            return score_matrix(self, first, second, workers)

    def coverage(
        self, pairs: Iterable[Any], *, workers: int = -1, cluster: str | None = None
    ) -> Floats:
        """Measure how much of a reference an answer states. Unlike a score, it has a direction.

        What an answer says beyond the reference costs little or nothing. What it leaves out or
        contradicts lowers the figure.

        Args:
            pairs: Each answer with its reference, in that order, as `predict` takes pairs.
            workers: The number of processes for many pairs; -1 is as many as pay off.
            cluster: The address of a Dask scheduler, whose workers then do all the work.

        Returns:
            An array with a share from 0 to 1 for each pair. It is NaN if a text is missing.

        Raises:
            DataError: As for `predict`.
        """
        given = self._given(pairs)
        with on_cluster(cluster):
            return np.fromiter(self._stream(self._coverages, given, len(given), workers), float)

    def verdict(
        self,
        pairs: Iterable[Any],
        *,
        threshold: float | None = None,
        workers: int = -1,
        cluster: str | None = None,
    ) -> list[Verdict]:
        """Tell whether one text of each pair can stand in for the other, and if not, why not.

        A pair that scores under the threshold is `different`. Any other is `same` if nothing in it
        conflicts, and else `doubtful`.

        Args:
            pairs: The pairs, as `predict` takes them.
            threshold: The least score of a similar pair. The default is 4 of 5, the same share of
                another scale, or a yes/no model's own.
            workers: The number of processes for many pairs; -1 is as many as pay off.
            cluster: The address of a Dask scheduler, whose workers then do all the work.

        Returns:
            For each pair a named tuple of `verdict`, `differs` and `similarity`, so that
            `pandas.DataFrame` makes a table of the list. The verdict is None if a text is missing.

        Raises:
            DataError: As for `predict`.
            ResourceError: If the cross-encoder is needed, and cannot be downloaded.
        """
        threshold = checked_threshold(self, threshold)
        given = self._given(pairs)
        with on_cluster(cluster):
            scores = self._stream(self._similarities, given, len(given), workers)
            scored = list(zip(given, scores, strict=True))
            flags = same_flags(self, scored, len(given), threshold, workers)
            return list(verdicts(self, scored, flags, threshold))

    def stream(
        self, pairs: Iterable[Any], count: int, workers: int = -1, *, coverage: bool = False
    ) -> Iterator[float]:
        """Score pairs as they are read, so that they need not fit in memory.

        Args:
            pairs: The pairs, as `predict` takes them.
            count: How many there are, for the progress bar and the choice of workers.
            workers: The number of processes for many pairs; -1 is as many as pay off.
            coverage: Whether to give what `coverage` would, in place of the scores.

        Returns:
            An iterator over the scores that `predict` would give.
        """
        if coverage:
            return self._stream(
                self._coverages, checked_pairs(pairs, self.max_characters), count, workers
            )
        return self._stream(self._similarities, self._checked(pairs), count, workers)

    def interval(self, scores: Floats, level: float = 0.9) -> tuple[Floats, Floats]:
        """Return bounds around scores that are likely to hold the scores that people would give.

        The bounds are conformal: they keep their promise on pairs like the training pairs, and are
        narrower at the scores where the model has erred less. Models from before there were
        editions, and so `fast@1` too, have one width.

        Args:
            scores: Scores from `predict`.
            level: The share of intervals that should hold the label, between 0 and 1.

        Returns:
            An array of lower bounds and an array of upper bounds, both within `scale`.

        Raises:
            ConfigError: If the model was not cross-validated, or `level` is out of range.
        """
        if not 0 < level < 1:
            raise invalid("An interval's level", level, "between 0 and 1")
        if self.residuals is None:
            raise ConfigError(
                "This model has no intervals, as it was not cross-validated. Train it with "
                "`sts train`, or with `sts run evaluate=both`."
            )
        scores = np.asarray(scores, dtype=float)
        margin = (
            self.calibration.margins(scores, level)
            if self.calibration
            else conformal_quantile(self.residuals, level)
        )
        return np.clip(scores - margin, *self.scale), np.clip(scores + margin, *self.scale)

    @overload
    def explain(self, first: str, second: str, *, coverage: bool = ...) -> Explanation: ...
    @overload
    def explain(
        self, first: Any, second: Any = ..., *, coverage: bool = ...
    ) -> Explanation | list[Explanation]: ...

    def explain(
        self, first: Any, second: Any = ..., *, coverage: bool = False
    ) -> Explanation | list[Explanation]:
        """Show why two texts get their score.

        Args:
            first: One text, or a sequence of them. Without `second`, one pair, or pairs as
                `predict` takes them.
            second: The other text, or a sequence of them. One text beside a sequence is paired
                with each.
            coverage: Whether to show also how much of the second text the first states, and what
                is missing.

        Returns:
            The score, the terms that add up to it, the matched words and the details that differ.
            For several pairs, a list with one explanation for each.

        Raises:
            DataError: If the arguments are not texts, or a text is longer than `max_characters`.
        """
        given, is_single = pairs_from_arguments(first, second)
        pairs = list(self._checked(given))
        for group in self.features.groups.values():
            group.prepare()
        explanations = [self._explain(pair, coverage) for pair in pairs]
        return explanations[0] if is_single else explanations

    def save(self, folder: str | Path) -> None:
        """Write the model as a folder that `sts.load` reads, whole or not at all.

        Args:
            folder: Where to write. It may hold an earlier model, which is replaced.

        Raises:
            StsError: If the folder holds anything else, or cannot be written.
        """
        with staged_model(self, Path(folder).expanduser()):
            pass

    def score_table(self, pairs: Sequence[Pair], table: Floats) -> Floats:
        """Return the scores of `pairs`, given the `table` of their features."""
        return self._with_rules(pairs, self._unclipped(table))

    def score_extracted(self, extracted: Extracted, passage_table: Floats | None = None) -> Floats:
        """Return the scores of extracted pairs, from their `passage_table` if that is at hand."""
        if passage_table is None:
            passage_table = self.features.passage_table(extracted)
        reading = extracted.reading
        scores = self.score_table(reading.pairs, passage_table)
        return (
            self._with_rules(extracted.pairs, reading.merge(scores)) if reading.is_split else scores
        )

    def _with_rules(self, pairs: Sequence[Pair], unclipped: Floats) -> Floats:
        scores = np.clip(unclipped, *self.scale)
        for position, rule in enumerate(self._rules(pairs)):
            if rule:
                scores[position] = self.scale.high if rule == IDENTICAL else self.scale.low
        return scores

    def checking_language(self, texts: Iterable[str]) -> AbstractContextManager[None]:
        """Return a block in which `texts` are scored in batches, with one warning for them all."""
        return language_checked(texts, self.edition or self.start_edition)

    def _checked(self, pairs: Any) -> Iterable[GivenPair]:
        given = checked_pairs(pairs, self.max_characters)
        return with_language_check(given, self.edition or self.start_edition)

    def _given(self, pairs: Any) -> list[GivenPair]:
        given = list(self._checked(pairs))
        if missing := sum(None in pair for pair in given):
            log.warning("%d of %d pair(s) lack a text, and get NaN.", missing, len(given))
        return given

    def _explain(self, given: GivenPair, coverage: bool) -> Explanation:
        from sts.model.alignment import compare_parts
        from sts.model.coverage import claims_of, total_coverage

        pair = given[0] or "", given[1] or ""
        extracted = self.features.extract_here([pair])
        table, reading = self.features.table(extracted), extracted.reading
        score = float(self.score_extracted(extracted)[0])
        # A measure that is used as it is has no training pairs, and starts from nothing shared.
        background = np.zeros_like(table) if self.background is None else self.background
        baseline, contributions = shapley_values(
            self._unclipped, table[0], background, self.features.column_groups
        )
        beyond = score - float(self._unclipped(table)[0])
        cause = "passages" if reading.is_split else "clipping"
        bounds = None if self.residuals is None else self.interval(np.array([score]))
        alignment, passages, differences = compare_parts(
            self.features, self._shares, self.scale, pair
        )
        explanation = Explanation(
            texts=pair,
            score=score,
            scale=self.scale,
            decision=None if self.threshold is None else score >= self.threshold,
            baseline=baseline,
            contributions=dict(sorted(contributions.items(), key=lambda item: -abs(item[1]))),
            adjustments={self._rules([pair])[0] or cause: beyond} if beyond else {},
            alignment=alignment,
            passages=passages,
            differences=differences,
            interval=bounds and (bounds[0].item(), bounds[1].item()),
            edition=self.edition,
            start_edition=self.start_edition,
        )
        if None in given:
            unscored = replace(explanation, score=math.nan, decision=None, interval=None)
            return replace(unscored, contributions={}, adjustments={MISSING: math.nan})
        if not coverage:
            return explanation
        (claims,) = claims_of(self.features, self._shares, [pair])
        return replace(explanation, coverage=total_coverage(claims), claims=claims)

    def _stream(
        self, measure: _Measure, pairs: Iterable[GivenPair], count: int, workers: int
    ) -> Iterator[float]:
        groups = self.features.groups
        executor = choose_executor(groups.values(), count, workers)
        chunks = map_chunks(
            partial(_measure_chunk, measure),
            pairs,
            count,
            groups=groups,
            executor=executor,
            description="Scoring pairs",
        )
        return (score for scores in chunks for score in scores.tolist())

    def _similarities(self, pairs: list[Pair]) -> Floats:
        return self.score_extracted(self.features.extract_here(pairs)) if pairs else np.empty(0)

    def _shares(self, pairs: list[Pair]) -> Floats:
        return self.scale.convert(self._similarities(pairs), to=UNIT_SCALE)

    def _coverages(self, pairs: list[Pair]) -> Floats:
        from sts.model.coverage import claims_of, total_coverage

        return np.array(list(map(total_coverage, claims_of(self.features, self._shares, pairs))))

    def _unclipped(self, table: Floats) -> Floats:
        scores = np.asarray(self.learner.predict(table), dtype=float)
        if not (finite := np.isfinite(scores)).all():
            learner = type(self.learner).__name__
            raise StsError(f"The learner {learner} predicted {scores[~finite][0]} for a pair.")
        if isinstance(self.learner, PassThroughRegressor):
            return UNIT_SCALE.convert(scores, to=self.scale)
        return scores

    def _rules(self, pairs: Iterable[Pair]) -> list[str | None]:
        """Return the rule that settles each pair's score whatever the learner says, if any."""
        if not all(group.reads_raw_text for group in self.features.groups.values()):
            pairs = ((normalise(first), normalise(second)) for first, second in pairs)
        return [IDENTICAL if a == b else None if a and b else EMPTY for a, b in pairs]


def _measure_chunk(measure: _Measure, given: Sequence[GivenPair]) -> Floats:
    values = np.full(len(given), np.nan)
    rows, pairs = complete(given)
    values[rows] = measure(pairs)
    return values


def load_model(folder: Path) -> Model:
    """Return the model that `folder` holds, in this format or any earlier one."""
    state = read_state(folder)
    calibration = state.get("calibration")
    return Model(
        features=restore_features(state, folder),
        learner=restore_learner(state["learner"]),
        scale=Scale(*state["scale"]),
        threshold=state["threshold"],
        max_characters=state["max_characters"],
        training=with_dotted_names(state["training"]),
        background=state["background"],
        residuals=state["residuals"],
        edition=edition_in(folder) or state.get("edition"),
        calibration=Calibration.restore(calibration, state["residuals"]) if calibration else None,
    )


def staged_model(model: Model, folder: Path) -> AbstractContextManager[None]:
    """Write the model now, and put it in place if the block ends without an error."""
    return staged_state(_export(model) | {"edition": model.edition}, folder)


def editions_of(model: Model) -> dict[str, str | None]:
    """Return the keys by which a JSON output says which ready model is behind its scores."""
    return {"edition": model.edition, "start_edition": model.start_edition}


def model_checksum(model: Model) -> str:
    """Return a checksum of all that decides the model's scores, a user's own code included."""
    groups = [group_identity(group) for group in model.features.groups.values()]
    return state_checksum(_export(model) | {"code": [groups, code_digest(model.learner)]})


def _export(model: Model) -> State:
    return {
        "scale": model.scale,
        "threshold": model.threshold,
        "max_characters": model.max_characters,
        **export_features(model.features),
        "training": with_kinds(model.training),
        "background": model.background,
        "residuals": model.residuals,
        **({"calibration": model.calibration.export()} if model.calibration else {}),
        "learner": export_learner(model.learner),
    }
