"""Holds the one function that owns a run, from its features to its metrics."""

import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from sts.arrays import Floats
from sts.data.overlap import count_seen
from sts.data.pairs import PairSet
from sts.data.sets import usual_measure
from sts.endpoints.usage import counting_usage
from sts.evaluation.decisions import decision_threshold
from sts.evaluation.means import weighted_mean
from sts.evaluation.metrics import Metrics, evaluate
from sts.evaluation.scored_set import prediction_table, scored_sets
from sts.model.calibration import Calibration
from sts.model.explanation.contributions import typical_rows
from sts.model.model import Model
from sts.model.storage import without_folders
from sts.runner.fitting import fit_model, predict_out_of_fold, threshold_scores
from sts.runner.leaks import find_leaks
from sts.runner.protocol import POOLED, Assignment
from sts.runner.provenance import code_version, environment_of
from sts.runner.record import RunRecord, SetSummary
from sts.runner.run_data import RunData, arrange_sets
from sts.runner.spec import RunSpec


def run(spec: RunSpec) -> RunRecord:
    """Extract features, cross-validate if asked, then fit the protocol's models and test them.

    Args:
        spec: What to run, as `sts.config.load_spec` returns it.

    Returns:
        The metrics, predictions and models. Nothing is written or logged to MLflow.

    Raises:
        ConfigError: If the data, the features and the learner do not fit each other.
    """
    leaks, environment = find_leaks(spec), environment_of(spec)
    started = time.perf_counter()
    with counting_usage() as usage:
        data = RunData.prepare(spec)
    extracted = time.perf_counter()

    metrics = Metrics()
    out_of_fold = predictions = test_features = None
    models: dict[str, Model] = {}
    held_out = _cross_validate(spec, data)
    if spec.evaluate != "cv":
        models = {each.model: _final_model(spec, data, each, held_out) for each in data.assignments}
        if data.test:
            predictions, test_features = _predict_test_sets(data, models)
    fitted = time.perf_counter()

    if predictions is not None:
        tested = scored_sets(predictions, _thresholds(data, models))
        scales = [data.test[each.name].scale for each in tested]
        usual = usual_measure(each.source for each in data.test.values())
        metrics = evaluate(tested, spec.seed, scales, usual)
    if held_out:
        out_of_fold = _out_of_fold_table(data, held_out)
        metrics.add("cv/pearson", *weighted_mean(scored_sets(out_of_fold)))
    metrics.add("seconds/features", extracted - started)
    metrics.add("seconds/learner", fitted - extracted)
    metrics.values.update(usage)

    record = RunRecord(
        name=spec.name,
        config=spec.config,
        overrides=spec.overrides,
        code_version=code_version(),
        environment=environment,
        resources=spec.features.resources(),
        published=spec.published,
        train_sets=tuple(set_summary(name, pair_set) for name, pair_set in data.train.items()),
        test_sets=tuple(_test_summary(name, data) for name in data.test),
        leaks=leaks,
        metrics=metrics,
        column_groups=dict(zip(spec.features.columns, spec.features.column_groups, strict=True)),
        predictions=predictions,
        test_features=test_features,
        out_of_fold=out_of_fold,
        models=models,
    )
    if record.contamination:
        # Among the figures, so that it goes wherever they are copied.
        metrics.add("contaminated", 1.0)
    return record


def check_run(spec: RunSpec) -> None:
    """Raise what `run` would raise before it extracts any feature."""
    find_leaks(spec)
    arrange_sets(spec)


class FeatureTable(NamedTuple):
    """Holds a row of features and a gold score for each pair."""

    values: Floats
    gold: Floats


def feature_tables(spec: RunSpec) -> tuple[FeatureTable, FeatureTable]:
    """Return the features of the scored training and test pairs, for work on learners alone."""
    data = RunData.prepare(replace(spec, test=tuple(each.scored() for each in spec.test)))
    training = data.training_rows(data.assignments[-1])
    features, values = training.fit_features(spec)
    test_values = np.concatenate([features.table(data.test_features[name]) for name in data.test])
    test_gold = np.concatenate([pair_set.gold for pair_set in data.test.values()])
    return FeatureTable(values, training.gold), FeatureTable(test_values, test_gold)


def _cross_validate(spec: RunSpec, data: RunData) -> dict[Assignment, Floats]:
    # A yes/no threshold is chosen on predictions for unseen pairs, so it needs the folds too.
    if not (spec.cross_validates or data.learns_yes_no):
        return {}
    return {
        assignment: predict_out_of_fold(spec, data.training_rows(assignment))
        for assignment in data.assignments
        if assignment.test or assignment.model == POOLED
    }


def _final_model(
    spec: RunSpec, data: RunData, assignment: Assignment, held_out: dict[Assignment, Floats]
) -> Model:
    training = data.training_rows(assignment)
    trained_on = {data.train[name].source: data.train[name].checksum for name in assignment.train}
    provenance = {"sets": trained_on, "pairs": len(training.gold), "config": spec.config}
    model = fit_model(spec, training)
    typical = training.extracted.take(typical_rows(training.gold))
    scores, threshold = held_out.get(assignment), None
    if data.learns_yes_no:
        fair = threshold_scores(model, training, lambda: held_out[assignment])
        threshold = decision_threshold(training.gold == data.scale.high, fair)
    calibration = None if scores is None else Calibration.fit(scores, training.gold, data.scale)
    return replace(
        model,
        threshold=threshold,
        training=without_folders(provenance),
        background=model.features.table(typical) if typical.pairs else None,
        residuals=calibration.residuals if calibration else None,
        calibration=calibration,
    )


def _predict_test_sets(
    data: RunData, models: dict[str, Model]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    predictions, tables = [], []
    for name, pair_set in data.test.items():
        model = models[data.assignment_for(name).model]
        extracted = data.test_features[name]
        read = model.features.passage_table(extracted)
        scores = model.scale.convert(model.score_extracted(extracted, read), to=pair_set.scale)
        table = extracted.split.merge(read)
        predictions.append(prediction_table(name, pair_set, scores))
        tables.append(pd.DataFrame(table, columns=model.features.columns))
    return pd.concat(predictions, ignore_index=True), pd.concat(tables, ignore_index=True)


def _out_of_fold_table(data: RunData, held_out: dict[Assignment, Floats]) -> pd.DataFrame:
    tables = []
    for assignment, scores in held_out.items():
        prefix = f"{POOLED}." if assignment.model == POOLED and len(held_out) > 1 else ""
        ends = np.cumsum([len(data.train[name]) for name in assignment.train])
        for name, part in zip(assignment.train, np.split(scores, ends[:-1]), strict=True):
            pair_set = data.train[name]
            on_own_scale = data.scale.convert(part, to=pair_set.scale)
            tables.append(prediction_table(prefix + name, pair_set, on_own_scale))
    return pd.concat(tables, ignore_index=True)


def _thresholds(data: RunData, models: dict[str, Model]) -> dict[str, float]:
    """Return the threshold for each yes/no test set whose model learned from yes/no pairs."""
    thresholds = {name: models[data.assignment_for(name).model].threshold for name in data.test}
    return {
        name: t for name, t in thresholds.items() if t is not None and data.test[name].is_yes_no
    }


def set_summary(name: str, pair_set: PairSet) -> SetSummary:
    """Return what a record says about a set."""
    return SetSummary(
        name=name,
        source=pair_set.source,
        checksum=pair_set.checksum,
        scale=pair_set.scale,
        pairs=len(pair_set),
        scored_pairs=len(pair_set.scored()),
        semeval_output=pair_set.semeval_output,
    )


def _test_summary(name: str, data: RunData) -> SetSummary:
    assignment = data.assignment_for(name)
    train = [data.train[each] for each in assignment.train]
    rewritten = [rewrite.pair for each in assignment.train for rewrite in data.rewrites[each]]
    overlap = count_seen(data.test[name].scored(), train, rewritten)
    return replace(set_summary(name, data.test[name]), model=assignment.model, overlap=overlap)
