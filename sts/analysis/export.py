"""Writes the features of a spec's training and test pairs to a file."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from sts.analysis.export_formats import FeatureRow, arff_lines, xml_lines
from sts.data.formats.opening import ENDINGS
from sts.data.pairs import PairSet
from sts.data.writing import write_table
from sts.runner.protocol import name_sets
from sts.runner.run_data import RunData
from sts.runner.spec import RunSpec
from sts.support.arrays import Floats
from sts.support.errors import ConfigError
from sts.support.files import atomic_file

_PAIR_COLUMNS = FeatureRow._fields[:-1]
_LINE_WRITERS = {"arff": arff_lines, "xml": xml_lines}
_FORMAT_BY_ENDING = ENDINGS | {f".{name}": name for name in _LINE_WRITERS}


def export_features(spec: RunSpec, target: Path, format: str | None = None) -> int:
    """Write a row for each pair, scored or not, and return their number."""
    target = target.expanduser()
    format = _checked_format(target, format)
    columns = spec.features.columns
    if taken := [name for name in columns if name in _PAIR_COLUMNS]:
        raise ConfigError(f"The feature {taken[0]} has the name of one of the table's own columns.")
    # Lazy, so that a target that cannot be written is found out before any feature is computed.
    rows = _feature_rows(spec)
    cells = ([*row[:-1], *row.features] for row in rows)
    if format in _LINE_WRITERS:
        with atomic_file(target) as staging, staging.open("w", encoding="utf-8", newline="") as out:
            out.writelines(f"{line}\n" for line in _LINE_WRITERS[format](columns, rows))
    elif format == ENDINGS.get(target.suffix.lower()):
        write_table(target, [*_PAIR_COLUMNS, *columns], cells)
    else:
        with atomic_file(target) as staging:
            with_ending = staging.with_name(f"{staging.name}.{format}")
            write_table(with_ending, [*_PAIR_COLUMNS, *columns], cells)
            with_ending.replace(staging)
    return sum(map(len, (*spec.train, *spec.test)))


def _checked_format(target: Path, format: str | None) -> str:
    known = list(dict.fromkeys(_FORMAT_BY_ENDING.values()))
    if target.is_dir():
        raise ConfigError(f"The output {target} is a folder. Name a file.")
    chosen = format.lower() if format else _FORMAT_BY_ENDING.get(target.suffix.lower(), "")
    if chosen not in known:
        problem = f"There is no format {format}" if format else f"{target} has no known ending"
        raise ConfigError(f"{problem}. Set --format to one of {', '.join(known)}.")
    return chosen


def _feature_rows(spec: RunSpec) -> Iterator[FeatureRow]:
    sets = [
        (split, name, pair_set)
        for split, part in (("train", spec.train), ("test", spec.test))
        for name, pair_set in name_sets(part).items()
    ]
    values = iter(_table(spec, [pair_set for _, _, pair_set in sets]))
    for split, name, pair_set in sets:
        lines, scores = pair_set.rows.tolist(), pair_set.gold.tolist()
        for line, pair, gold in zip(lines, pair_set.pairs, scores, strict=True):
            yield FeatureRow(name, split, line, *pair, gold, next(values).tolist())


def _table(spec: RunSpec, sets: list[PairSet]) -> Floats:
    """`sets` starts with the training sets. Groups that learn do so as for a run's pooled model."""
    pairs = [pair for pair_set in sets for pair in pair_set.pairs]
    extracted = spec.extract(pairs)
    if not spec.features.learns:
        return spec.features.table(extracted)
    data = RunData.prepare(replace(spec, test=()))
    training = data.training_rows(data.assignments[-1])
    fitted, held_out = spec.features.fit_table(
        training.extracted, training.gold, training.fold_groups
    )
    table = fitted.table(extracted)
    table[np.flatnonzero(~np.isnan(np.concatenate([each.gold for each in spec.train])))] = held_out
    return table
