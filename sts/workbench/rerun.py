"""Repeats finished runs from their records."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sts.analysis.reproduction import Reproduction, check_reproduction
from sts.config.compose import compose_config
from sts.config.stored import rebuild_spec
from sts.errors import ConfigError
from sts.parallel.launch import Launch
from sts.runner import RunRecord, RunSpec
from sts.storage.atomic import check_writable
from sts.tracking.lookup import find_runs
from sts.tracking.runs import open_destination, run_and_save

_SUFFIX = " (rerun)"


class Rerun(NamedTuple):
    """Holds a run, its repetition, how the two compare, and where the repetition is kept."""

    first: RunRecord
    second: RunRecord
    reproduction: Reproduction
    folder: Path
    run_id: str | None


def rerun(reference: str | Path) -> Iterator[Rerun]:
    """Repeat a run, or each job of a multirun, as a new run that is tracked if the first was."""
    records = find_runs([reference])
    specs = list(map(_spec_to_repeat, records))
    Launch.begin()
    root = Path(compose_config().hydra.run.dir).resolve()
    check_writable(root)
    for number, (first, spec) in enumerate(zip(records, specs, strict=True)):
        folder = root / str(number) if len(records) > 1 else root
        tracking = spec.config["tracking"]
        destination = open_destination(str(tracking["experiment"])) if tracking["enabled"] else None
        second, run_id = run_and_save(spec, folder, destination)
        yield Rerun(first, second, check_reproduction(first, second), folder, run_id)


def _spec_to_repeat(record: RunRecord) -> RunSpec:
    if "start" in record.config:
        raise ConfigError(f"{record.name} was made by `sts train`. Give that command again.")
    if record.config.keys() & {"system", "sample"}:
        raise ConfigError(
            f"{record.name} is a cell of a benchmark. Repeat it with `sts benchmark --fresh`."
        )
    spec = rebuild_spec(record)
    # Under the same name, the repetition would hide the first run from a search by name.
    name = record.name.removesuffix(_SUFFIX) + _SUFFIX
    # A sweep's record holds its winner's settings, and only that is repeated.
    config = {key: value for key, value in spec.config.items() if key != "sweep"} | {"name": name}
    # Cached features would hide what a changed library does to them.
    return replace(spec, name=name, config=config, cache=False)
