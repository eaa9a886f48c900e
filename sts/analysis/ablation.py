"""What an ablation found, and its file."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from sts.analysis.comparison_result import Basis
from sts.evaluation.correlation import Interval
from sts.kinds import with_dotted_names, with_kinds
from sts.support.errors import FormatError
from sts.support.files import write_json
from sts.support.formats import read_manifest

FORMAT_VERSION = 2
ABLATION_FILE = "ablation.json"

Mode = Literal["full", "alone", "without"]
Level = Literal["system", "feature", "group"]


@dataclass(frozen=True)
class Effect:
    """A variant on one set, or in the weighted mean. NaN where `undefined` gives a reason."""

    dataset: str
    pairs: int
    pearson: float
    change: float
    """This r less the full system's."""
    interval: Interval
    """Of the change: 95%, from a paired bootstrap, and not corrected for the number of variants."""
    undefined: str | None = None


@dataclass(frozen=True)
class Variant:
    mode: Mode
    level: Level
    subject: str
    """The feature, group or named union that is used alone or left out."""
    columns: tuple[str, ...]
    """The features that the variant uses."""
    effects: tuple[Effect, ...] = ()
    """One for each set, then the weighted mean."""

    @property
    def mean(self) -> Effect:
        return self.effects[-1]

    @property
    def title(self) -> str:
        """Such as `without rouge_1` or `group rouge alone`."""
        subject = f"group {self.subject}" if self.level == "group" else self.subject
        titles = {"alone": f"{subject} alone", "without": f"without {subject}"}
        return titles.get(self.mode, "full system")


@dataclass(frozen=True, kw_only=True)
class Ablation:
    name: str
    on: Basis
    code_version: str
    config: Mapping[str, Any]
    full: Variant
    variants: tuple[Variant, ...]

    def tables(self) -> dict[str, list[Variant]]:
        """The variants under headings such as `Each group left out`."""
        tables: dict[str, list[Variant]] = {}
        for variant in self.variants:
            heading = f"Each {variant.level} {'alone' if variant.mode == 'alone' else 'left out'}"
            tables.setdefault(heading, []).append(variant)
        return tables

    def method(self) -> str:
        """What the figures are, to go under the tables."""
        pairs = (
            "the test sets, which describes the features and must not choose them"
            if self.on == "test"
            else "out-of-fold predictions for the training pairs"
        )
        return (
            f"Pearson's r on {pairs}. A change is the variant's r less the full system's, with a "
            "95% interval from a paired bootstrap that is not corrected for the number of variants."
        )


def is_ablation(folder: Path) -> bool:
    return (folder / ABLATION_FILE).is_file()


def as_json(ablation: Ablation) -> dict[str, Any]:
    """The content of `ablation.json`, in which an undefined figure is null."""
    content = {"format_version": FORMAT_VERSION, **with_kinds(asdict(ablation))}
    return json.loads(json.dumps(content), parse_constant=lambda _: None)


def save_ablation(ablation: Ablation, folder: Path) -> Path:
    write_json(folder / ABLATION_FILE, as_json(ablation))
    return folder / ABLATION_FILE


def load_ablation(folder: Path) -> Ablation:
    stored = read_manifest(folder / ABLATION_FILE, "stored ablation", FORMAT_VERSION)
    try:
        return Ablation(
            name=stored["name"],
            on=stored["on"],
            code_version=stored["code_version"],
            config=with_dotted_names(stored["config"]),
            full=_variant(stored["full"]),
            variants=tuple(map(_variant, stored["variants"])),
        )
    except (ValueError, KeyError, TypeError) as error:
        raise FormatError(f"The ablation in {folder} is damaged: {error!r}.") from error


def _variant(stored: dict[str, Any]) -> Variant:
    effects = tuple(
        Effect(
            each["dataset"],
            each["pairs"],
            _number(each["pearson"]),
            _number(each["change"]),
            Interval(*map(_number, each["interval"])),
            each["undefined"],
        )
        for each in stored["effects"]
    )
    columns = tuple(stored["columns"])
    return Variant(stored["mode"], stored["level"], stored["subject"], columns, effects)


def _number(stored: float | None) -> float:
    return math.nan if stored is None else float(stored)
