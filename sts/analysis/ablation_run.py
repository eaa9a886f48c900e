"""Runs the variants of an ablation, and measures each against the full system."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from sklearn.base import clone

from sts.analysis.ablation import Ablation, Effect, Variant
from sts.analysis.comparison_pairs import scores_of
from sts.analysis.comparison_result import Basis
from sts.evaluation.paired import estimates
from sts.evaluation.scored_set import scored_sets
from sts.evaluation.standing import pair_counts
from sts.learners import PassThroughRegressor
from sts.runner import RunSpec, run
from sts.support.errors import ConfigError
from sts.support.progress import progress

log = logging.getLogger(__name__)


def ablate(
    spec: RunSpec,
    variants: Sequence[Variant],
    on_result: Callable[[Variant], None] = lambda _: None,
) -> Ablation:
    """Cross-validated under `evaluate=cv`, and on the test sets under `evaluate=test`.

    `on_result` is given each variant as soon as it is measured, the full system first.
    """
    basis = ablation_basis(spec)
    if not spec.cache:
        log.warning("With cache=false, every variant computes its features again.")
    spec = replace(spec, test=tuple(pair_set.scored() for pair_set in spec.test))
    # The full system goes first: it leaves every feature in the cache for the others.
    record = run(spec)
    full_sets = scored_sets(scores_of(record, basis))
    whole = tuple(spec.features.columns)
    found = {whole: estimates(full_sets, spec.seed)}

    def measured(variant: Variant) -> Variant:
        effects = []
        for name, pairs in pair_counts(full_sets).items():
            r = found[variant.columns][name]
            change = r - found[whole][name]
            effects.append(
                Effect(name, pairs, r.value, change.value, change.interval, change.undefined)
            )
        variant = replace(variant, effects=tuple(effects))
        on_result(variant)
        return variant

    full = measured(Variant("full", "system", "all", whole))
    results = []
    with progress("Running variants", len({each.columns for each in variants} - {whole})) as done:
        for variant in variants:
            if variant.columns not in found:
                scores = scores_of(run(_restricted(spec, variant)), basis)
                found[variant.columns] = estimates(scored_sets(scores), spec.seed)
                done(1)
            results.append(measured(variant))
    return Ablation(
        name=spec.name,
        on=basis,
        code_version=record.code_version,
        config=spec.config,
        full=full,
        variants=tuple(results),
    )


def ablation_basis(spec: RunSpec) -> Basis:
    """What the variants are scored on. Refuses a spec that cannot be ablated."""
    if isinstance(spec.learner, PassThroughRegressor):
        raise ConfigError("learner=none uses one feature whatever the others. Choose a learner.")
    if spec.evaluate == "both":
        raise ConfigError("An ablation takes evaluate=cv or evaluate=test, one at a time.")
    if spec.evaluate == "test" and not spec.test:
        raise ConfigError("evaluate=test needs test pairs: set data.test=[...].")
    return spec.evaluate


def _restricted(spec: RunSpec, variant: Variant) -> RunSpec:
    kept = np.isin(spec.features.columns, variant.columns)
    # A list of constraints has an entry for each column, and must shrink with them.
    constraints = {
        name: np.asarray(signs)[kept].tolist()
        for name, signs in spec.learner.get_params().items()
        if name.endswith("monotone_constraints") and np.shape(signs) == kept.shape
    }
    return replace(
        spec,
        features=spec.features.only(variant.columns),
        learner=clone(spec.learner).set_params(**constraints),
    )
