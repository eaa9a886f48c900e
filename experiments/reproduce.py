"""Runs the two published systems and sets them beside their published figures: `make reproduce`."""

import argparse
from collections.abc import Mapping

from experiments.pages import publish
from experiments.runs import tracked_run
from sts.analysis.report.table import Cell, ReportTable
from sts.analysis.results import result_rows
from sts.runner import RunRecord

PAGE = "findings/reproduction.md"
STUDY = "reproduce"


def thesis() -> None:
    learners = ("standard", "feature_selection", "two_phase")
    in_2012 = {
        learner: tracked_run(STUDY, "data=sts2012", "features=thesis", f"learner={learner}")
        for learner in learners
    }
    publish(PAGE, "thesis 2012", beside_published(in_2012))
    in_2013 = {f"run {n}": tracked_run(STUDY, f"experiment=thesis_2013_run{n}") for n in (1, 2, 3)}
    publish(PAGE, "thesis 2013", beside_published(in_2013))


def multilayer() -> None:
    tables = []
    for year in range(2012, 2016):
        record = tracked_run(STUDY, "experiment=multilayer", f"data=sts{year}")
        tables.append(beside_published({str(year): record}))
    publish(PAGE, "multilayer", "\n".join(tables))


def beside_published(records: Mapping[str, RunRecord]) -> str:
    """Tabulate runs on the same test sets, with a row of ours and one as published for each."""
    results = {name: result_rows(record) for name, record in records.items()}
    *sets, _ = next(iter(results.values()))
    rows: list[list[Cell]] = []
    for name, result in results.items():
        rows.append([f"{name}, ours", *(row.pearson for row in result)])
        rows.append([f"{name}, published", *(row.published for row in result)])
    header = ["", *(row.dataset for row in sets), "Weighted mean"]
    return ReportTable("", header, rows).markdown()


def main() -> None:
    systems = {"thesis": thesis, "multilayer": multilayer}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=systems, help="default: both")
    only = parser.parse_args().only
    for name in [only] if only else systems:
        systems[name]()


if __name__ == "__main__":
    main()
