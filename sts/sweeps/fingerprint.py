"""Sums up all that decides a trial's score. Only trials that agree in it share a study."""

from optuna.distributions import distribution_to_json

from sts.features.group import group_resources
from sts.features.identity import code_digest
from sts.kinds import stored_name
from sts.renamed import first_name
from sts.runner import RunSpec
from sts.runner.protocol import assign, name_sets
from sts.storage.digests import json_sha256
from sts.sweeps.objective import OBJECTIVE
from sts.sweeps.space import SearchSpace, Values, learner_settings
from sts.sweeps.study import FORMAT_VERSION, Fingerprint
from sts.text.sentence import ANALYSIS_VERSION

# Settings newer than the format, each with the value that studies stored without it stand for.
_IMPLIED = {"phase_two_solver": "auto", "onnx_precision": "float32", "pooling": None}


def fingerprint(
    spec: RunSpec, space: SearchSpace, format_version: int = FORMAT_VERSION
) -> Fingerprint:
    """Return a checksum for each part of a sweep, so that a mismatch can be named."""
    name_of = _name_in_format_1 if format_version == 1 else _kind
    train = name_sets(spec.train)
    models = assign(train, name_sets(spec.test), spec.protocol)
    groups = [
        [
            name_of(group),
            group.version,
            _without_implied(group.get_params()),
            group_resources(group),
        ]
        for group in spec.features.groups.values()
    ]
    settings = {
        key: name_of(value).rpartition(".")[2] if hasattr(value, "get_params") else value
        for key, value in learner_settings(spec.learner).items()
    }
    ranges = {key: distribution_to_json(each) for key, each in space.distributions.items()}
    parts: dict[str, list[object]] = {
        "objective": [OBJECTIVE, spec.folds, spec.seed],
        "training data": [
            [[each.checksum, each.scale, each.groups] for each in train.values()],
            [[list(train).index(name) for name in model.train] for model in models],
            spec.augment,
        ],
        "features": [ANALYSIS_VERSION, spec.max_characters, spec.features.columns, groups],
        "learner": [name_of(spec.learner), _without_implied(settings)],
        "search space": [ranges, space.fixed],
    }
    # These join only when set, so that studies from before them resume.
    parts["training data"] += filter(None, [spec.augment_symbols])
    parts["features"] += [spec.features.resources()] * spec.features.respell
    parts["features"] += filter(None, [spec.features.passage_length])
    if format_version > 1:  # Trials of a user's class say nothing of it once it is edited.
        parts["features"] += filter(None, map(code_digest, spec.features.groups.values()))
        parts["learner"] += filter(None, [code_digest(spec.learner)])
    return {name: json_sha256(part) for name, part in parts.items()}


def _without_implied(settings: Values) -> Values:
    return {
        key: value
        for key, value in settings.items()
        if (key.rpartition(".")[2], value) not in _IMPLIED.items()
    }


def _kind(instance: object) -> str:
    return stored_name(type(instance))


def _name_in_format_1(instance: object) -> str:
    return first_name(f"{type(instance).__module__}.{type(instance).__qualname__}")
