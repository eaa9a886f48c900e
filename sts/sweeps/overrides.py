"""From a sweep's overrides to its name, and to the overrides that repeat its winner."""

import json
import re
from collections.abc import Mapping, Sequence

from hydra.core.override_parser.types import Quote, QuotedString

from sts.config.spec import run_name
from sts.runner import RunSpec
from sts.sweeps.space import Values

_NOT_IN_NAMES = ("sweep.trials", "sweep.parallel", "sweep.storage")


def sweep_name(choices: Mapping[str, str | None], typed: Sequence[str]) -> str:
    """Such as `sts2012-thesis-standard,sweep=svr`, which stays as the study is extended."""
    telling = [each for each in typed if _key(each) not in _NOT_IN_NAMES]
    return f"{run_name(choices, telling)},sweep={choices['sweep'] or 'inline'}"


def winning_overrides(typed: Sequence[str], spec: RunSpec, values: Values) -> list[str]:
    """`typed` are the sweep's own overrides, and `spec` is what they gave."""
    choices = spec.config.get("choices", {})
    replaced = {"learner", "name", *(f"learner.{key}" for key in values)}
    overrides = [
        each
        for each in typed
        if _key(each) not in replaced and _key(each).partition(".")[0] != "sweep"
    ]
    if choices.get("learner"):
        overrides.append(f"learner={choices['learner']}")
    for key, value in values.items():
        # A learner's file need not list every setting that its class has.
        listed = key.partition(".")[0] in spec.config.get("learner", {})
        overrides.append(f"{'' if listed else '++'}learner.{key}={_literal(value)}")
    return overrides


def _key(override: str) -> str:
    return override.lstrip("+~").partition("=")[0]


def _literal(value: object) -> str:
    if not isinstance(value, str):
        return json.dumps(value)
    is_plain = re.fullmatch(r"(?!(true|false|null|inf|nan)$)[a-z_]+", value)
    return value if is_plain else QuotedString(value, Quote.single).with_quotes()
