"""`sts rerun` repeats a run, and says what differs."""

import argparse
import logging
import shlex
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from sts.cli.options import add_endpoint_option

if TYPE_CHECKING:
    from sts.workbench.rerun import Rerun

log = logging.getLogger(__name__)

_HEADLINES = {"pearson/weighted_mean": "weighted mean r", "cv/pearson": "cross-validated r"}


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="sts rerun",
        description="Repeat a run from its stored settings, without the feature cache. Say whether "
        "the predictions are the same, and what differs in code, data or libraries.",
    )
    parser.add_argument("run", metavar="RUN", help="the name, id or folder of a run or multirun")
    parser.add_argument("--json", action="store_true", help="print a list with an entry per run")
    add_endpoint_option(parser)
    options = parser.parse_args(arguments)

    from sts.cli.output import print_json
    from sts.workbench.rerun import rerun

    entries = []
    for result in rerun(options.run):
        entries.append(_as_json(result))
        if not options.json:
            _print_report(result)
        tracked = f" and as MLflow run {result.run_id}" if result.run_id else ""
        log.info("Saved in %s%s", result.folder, tracked)
    if options.json:
        print_json(entries)


def _as_json(result: "Rerun") -> dict[str, Any]:
    return {
        "name": result.first.name,
        "overrides": result.first.overrides,
        "same": result.reproduction.is_same,
        **asdict(result.reproduction),
        "folder": str(result.folder),
        "run_id": result.run_id,
    }


def _print_report(result: "Rerun") -> None:
    from sts.cli.output import print_table
    from sts.evaluation.formatting import figure, marked

    first, second = result.first, result.second
    typed = "not recorded" if first.overrides is None else shlex.join(first.overrides) or "none"
    rows = [["overrides", typed]]
    for topic, changes in result.reproduction.differences.items():
        lines = ["not recorded by the first run"] if changes is None else changes or ["the same"]
        rows += [["" if number else topic, line] for number, line in enumerate(lines)]
    before, now = first.metrics.values, second.metrics.values
    rows += [
        [title, f"{figure(before[name], places=4)} -> {figure(now[name], places=4)}"]
        for name, title in _HEADLINES.items()
        if name in before and name in now
    ]
    title = marked(first.name, first.contamination or second.contamination)
    print_table(["", "first run -> rerun"], rows, title, text_columns=2)
    print(result.reproduction.verdict, end="\n\n", flush=True)
