"""All that decides a trial's score. Trials may share a study only if they share this."""

from optuna.distributions import distribution_to_json

from sts.features.cache import group_resources
from sts.runner import RunSpec
from sts.runner.protocol import assign, name_sets
from sts.support.digests import json_sha256
from sts.sweeps.objective import OBJECTIVE
from sts.sweeps.space import Space, Values, learner_settings
from sts.text.sentence import ANALYSIS_VERSION

# Settings newer than the format, each with the value that studies stored without it stand for.
_IMPLIED = {"phase_two_solver": "auto", "onnx_precision": "float32"}


def fingerprint(spec: RunSpec, space: Space) -> dict[str, str]:
    """A checksum for each part, so that a mismatch can be named."""
    train = name_sets(spec.train)
    models = assign(train, name_sets(spec.test), spec.protocol)
    groups = [
        [_class_name(group), group.version, _telling(group.get_params()), group_resources(group)]
        for group in spec.features.groups.values()
    ]
    ranges = {key: distribution_to_json(each) for key, each in space.distributions.items()}
    parts = {
        "objective": [OBJECTIVE, spec.folds, spec.seed],
        "training data": [
            [[each.checksum, each.scale, each.groups] for each in train.values()],
            [[list(train).index(name) for name in model.train] for model in models],
            spec.augment,
        ],
        "features": [ANALYSIS_VERSION, spec.max_characters, spec.features.columns, groups],
        "learner": [_class_name(spec.learner), _telling(learner_settings(spec.learner))],
        "search space": [ranges, space.fixed],
    }
    return {name: json_sha256(part) for name, part in parts.items()}


def _telling(settings: Values) -> Values:
    return {
        key: value
        for key, value in settings.items()
        if (key.rpartition(".")[2], value) not in _IMPLIED.items()
    }


def _class_name(instance: object) -> str:
    return f"{type(instance).__module__}.{type(instance).__qualname__}"
