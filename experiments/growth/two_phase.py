"""Times two-phase learning on 100,000 generated pairs, and measures what landmarks cost in r."""

import json
from pathlib import Path

from experiments.growth.text import write_pairs
from experiments.usage import STS, measure
from sts.analysis.report.table import Cell, ReportColumn, ReportTable
from sts.config import load_spec
from sts.runner import run

PAIRS = 100_000
TEST_PAIRS = 2_000
REAL_DATA = ("sts2012", "sts2013", "sts2015")
_R = "pearson/weighted_mean"


def study(folder: Path, scale: float) -> str:
    write_pairs(folder / "test.tsv", TEST_PAIRS, seed=0)
    tenth = max(10, round(PAIRS * scale / 10))
    trainings = [("two_phase", tenth), ("two_phase", 10 * tenth), ("standard", 10 * tenth)]
    header = ["Learner", "Training pairs", "Features, s", "Learner, s", "Peak RSS, MB", "PSS, MB"]
    generated = ReportTable(
        "", [*header, "An n-by-n matrix, MB", "r"], [_train(folder, *each) for each in trainings]
    )
    figures = [ReportColumn(name, "{:.4f}".format) for name in ("Exact, r", "Landmarks, r")]
    real = ReportTable(
        "",
        ["Data", "Training pairs", *figures, ReportColumn("Difference", "{:+.5f}".format)],
        [_compare(data) for data in REAL_DATA[: None if scale >= 1 else 1]],
    )
    return f"{generated.markdown().strip()}\n\n{real.markdown()}"


def _train(folder: Path, learner: str, count: int) -> list[Cell]:
    write_pairs(folder / "train.tsv", count, seed=count)
    output = f"{learner}-{count}"
    data = "data=file", "data.train=[train.tsv]", "data.test=[test.tsv]"
    system = "features=basic", f"learner={learner}", "cache=false", "tracking.enabled=false"
    usage = measure([*STS, "run", *data, *system, f"hydra.run.dir={output}"], folder)
    metrics = json.loads((folder / output / "metrics.json").read_bytes())
    seconds = [round(metrics[f"seconds/{stage}"]) for stage in ("features", "learner")]
    matrix = round(8e-6 * count**2)
    return [learner, count, *seconds, usage.peak.rss, usage.peak.pss, matrix, metrics[_R]]


def _compare(data: str) -> list[Cell]:
    system = f"data={data}", "data.predict_unscored=false", "features=thesis", "learner=two_phase"
    records = [
        run(load_spec([*system, f"learner.phase_two_solver={solver}"]))
        for solver in ("exact", "landmarks")
    ]
    exact, landmarks = (record.metrics.values[_R] for record in records)
    pairs = sum(summary.scored_pairs for summary in records[0].train_sets)
    return [data, pairs, exact, landmarks, landmarks - exact]
