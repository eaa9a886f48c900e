"""The error analysis finds the training pairs that many models get wrong (Shareghi 2013, 6.1)."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from sts.arrays import Floats, Mask
from sts.data.pairs import SEMEVAL_SCALE
from sts.errors import ConfigError
from sts.features.feature_set import FeatureSet
from sts.learners import (
    FeatureSelectionRegressor,
    PassThroughRegressor,
    SupportVectorRegressor,
    TwoPhaseRegressor,
)
from sts.progress import track
from sts.runner import RunRecord, RunSpec, run
from sts.runner.protocol import POOLED
from sts.text.frozen.details import names, negations, numbers, quotations
from sts.text.frozen.words import STOP_WORDS, stem
from sts.text.sentence import Sentence

# Not `of`, which mostly belongs to its noun, and `to` only before a determiner.
_PREPOSITIONS = frozenset(
    """
    about above across after against along among around at before behind below beneath beside
    between beyond by during for from in inside into near off on onto outside over past through
    throughout toward towards under underneath upon with within without
    """.split()  # noqa: SIM905
)
_DETERMINERS = frozenset("a an the my your his her its our their".split())  # noqa: SIM905
_LONGEST_OBJECT = 3
_GREY_BAND = (2.0, 3.0)
_ROUNDING = 1e-9
_MOST_SINGLE_FEATURES = 20
_THESIS_UNIONS: dict[str, tuple[str, ...]] = {
    "string*": ("lemma_overlap", "jaro", "longest_common_subsequence", "rouge_w"),
    "ROUGE*": ("rouge_1", "rouge_2", "rouge_su4"),
    "KB*": ("lin", "jiang_conrath", "roget"),
}


@dataclass(frozen=True, eq=False)
class ErrorAnalysis:
    """An error analysis holds how several cross-validated models did on each training pair.

    Attributes:
        learner: The learner of all the models.
        threshold: How many models must be wrong about a pair to make it one of the `cases`.
        pairs: Every training pair, with the columns dataset, row, gold, prediction (from all
            features), text_a, text_b, errors (how many models are wrong) and tags.
        wrong: Row for row with `pairs`, a column for each model that says whether it is wrong.
        contamination: By set, the reason if a pretrained model has seen the training pairs.
    """

    name: str
    learner: BaseEstimator
    threshold: int
    pairs: pd.DataFrame
    wrong: pd.DataFrame
    contamination: dict[str, str] = field(default_factory=dict)

    @property
    def cases(self) -> pd.DataFrame:
        """Return the pairs that `threshold` models or more get wrong, the worst first."""
        frequent = self.pairs[self.pairs["errors"] >= self.threshold]
        return frequent.sort_values("errors", ascending=False, kind="stable")


def error_analysis(spec: RunSpec, threshold: int | None = None) -> ErrorAnalysis:
    """Cross-validate a model for each feature, each group and all features, and count errors.

    A prediction is an error if the band from 2 to 3 lies between it and the gold score.

    Args:
        spec: The system, of which the training pairs, features and learner are used.
        threshold: How many models must be wrong about a pair to make it a case. The default is
            half of them, rounded up: 8 of the thesis's 15.

    Returns:
        Each training pair with its errors, and with tags that say how its texts differ.
    """
    models, learner = error_models(spec.features), _single_model_learner(spec.learner)
    threshold = (len(models) + 1) // 2 if threshold is None else threshold
    if not 1 <= threshold <= len(models):
        raise ConfigError(
            f"The error threshold is {threshold}; it must be from 1 to {len(models)}, the number "
            f"of models for {spec.name}."
        )
    wrong = {}
    for name, columns in track(models.items(), "Error analysis", len(models)):
        features = spec.features.only(columns)
        record = run(replace(spec, features=features, learner=learner, evaluate="cv"))
        pairs, wrong[name] = _errors(record)
    table = pd.DataFrame(wrong)
    tags = list(map(tag_pair, pairs["text_a"], pairs["text_b"]))
    pairs = pairs.assign(errors=table.sum(axis=1), tags=tags)
    return ErrorAnalysis(
        spec.name, learner, threshold, pairs, table, record.contaminated_sets("cv")
    )


def error_analyses(specs: Sequence[RunSpec], threshold: int | None = None) -> list[ErrorAnalysis]:
    """Run `error_analysis` on each spec, but once for all specs that give the same models."""
    alike: dict[str, list[RunSpec]] = {}
    for spec in specs:
        parts = (*spec.features.groups.values(), _single_model_learner(spec.learner))
        identity = (
            [(each.checksum, each.scale, each.groups) for each in spec.train],
            [each.name for each in spec.test if spec.protocol == "per_set"],
            [(type(part), part.get_params()) for part in parts],
            (spec.features.columns, spec.folds, spec.seed, spec.augment),
            (spec.features.respell, spec.features.passage_length, spec.augment_symbols),
            (spec.features.topic, spec.features.cascade),
        )
        alike.setdefault(repr(identity), []).append(spec)
    return [
        error_analysis(replace(same[0], name=", ".join(each.name for each in same)), threshold)
        for same in alike.values()
    ]


def error_models(features: FeatureSet) -> dict[str, tuple[str, ...]]:
    """Return each model's columns: each feature (if at most 20), each union, and all of them.

    The unions are the thesis's for its features, and otherwise the groups.
    """
    columns = tuple(features.columns)
    if set(columns) == {"esa"}.union(*_THESIS_UNIONS.values()):
        unions = dict(_THESIS_UNIONS)
    else:
        unions = {}
        for column, group in zip(columns, features.column_groups, strict=True):
            unions[f"{group}*"] = (*unions.get(f"{group}*", ()), column)
    singles = columns if len(columns) <= _MOST_SINGLE_FEATURES else ()
    candidates = {column: (column,) for column in singles} | unions
    models: dict[str, tuple[str, ...]] = {}
    for name, own in candidates.items():
        if len(own) < len(columns) and own not in models.values():
            models[name] = own
    return models | {"all features": columns}


def is_error(gold: Floats, predictions: Floats) -> Mask:
    """Return where, on the 0-5 scale, one score is at most 2 and the other at least 3."""
    low, high = _GREY_BAND
    return (np.minimum(gold, predictions) <= low + _ROUNDING) & (
        np.maximum(gold, predictions) >= high - _ROUNDING
    )


def _single_model_learner(learner: BaseEstimator) -> BaseEstimator:
    """Replace a learner that searches or combines subsets by the SVR that it is made of."""
    if isinstance(learner, TwoPhaseRegressor | FeatureSelectionRegressor):
        return SupportVectorRegressor(learner.C, learner.gamma, learner.epsilon)
    return SupportVectorRegressor() if isinstance(learner, PassThroughRegressor) else learner


def _errors(record: RunRecord) -> tuple[pd.DataFrame, Mask]:
    """Judge each training pair once, by its set's own model or else by the pooled one."""
    by_name = dict(iter(pd.DataFrame(record.out_of_fold).groupby("dataset")))
    tables, wrong = [], []
    for each in record.train_sets:
        rows = by_name[each.name if each.name in by_name else f"{POOLED}.{each.name}"]
        tables.append(rows.assign(dataset=each.name))
        scores = each.scale.convert(rows[["gold", "prediction"]].to_numpy(), to=SEMEVAL_SCALE)
        wrong.append(is_error(*scores.T))
    return pd.concat(tables, ignore_index=True), np.concatenate(wrong)


def _values_differ(
    find: Callable[[Sentence], Sequence[Any]], first: Sentence, second: Sentence
) -> bool:
    def values(sentence: Sentence) -> set[Hashable]:
        return {mention.value for mention in find(sentence)}

    return values(first) != values(second)


def _names_differ(first: Sentence, second: Sentence) -> bool:
    # Against all of the other's words: there the name may open the text, and go unnoticed.
    return any(
        name.value not in other.stems
        for own, other in ((first, second), (second, first))
        for name in names(own)
    )


def _phrases_differ(first: Sentence, second: Sentence) -> bool:
    return any(
        phrase.isdisjoint(other.stems)
        for own, other in ((first, second), (second, first))
        for phrase in _prepositional_objects(own)
    )


def _prepositional_objects(sentence: Sentence) -> list[set[str]]:
    """Return the stems of the first few content words in a row after each preposition."""
    words, objects = sentence.words, []
    for at, word in enumerate(words[:-1]):
        if word in _PREPOSITIONS or (word == "to" and words[at + 1] in _DETERMINERS):
            found: set[str] = set()
            for following in words[at + 1 : at + 2 + _LONGEST_OBJECT]:
                if following in _PREPOSITIONS or (found and following in STOP_WORDS):
                    break
                if following not in STOP_WORDS:
                    found.add(stem(following))
            objects.append(found)
    return [each for each in objects if each]


def _negations_differ(first: Sentence, second: Sentence) -> bool:
    return len(negations(first)) != len(negations(second))


_RULES: dict[str, Callable[[Sentence, Sentence], bool]] = {
    "number": partial(_values_differ, numbers),
    "named entity": _names_differ,
    "quotation": partial(_values_differ, quotations),
    "prepositional phrase": _phrases_differ,
    "negation": _negations_differ,
}
TAGS = tuple(_RULES)


def tag_pair(first: str, second: str) -> tuple[str, ...]:
    """Return the ways in which two texts differ, which need not be the cause of an error."""
    sentences = Sentence(first), Sentence(second)
    return tuple(tag for tag, differ in _RULES.items() if differ(*sentences))
