"""What `sts run` prints about a finished run."""

import logging
from pathlib import Path

from sts.analysis.formatting import METRIC_TITLES, SAMPLE_CAVEAT, figure, interval
from sts.analysis.results import result_rows
from sts.cli.output import print_table
from sts.evaluation.published import PUBLISHED
from sts.runner.leaks import describe_leaks
from sts.runner.record import RunRecord

log = logging.getLogger(__name__)


def print_summary(record: RunRecord) -> None:
    rows = result_rows(record)
    has_published = any(row.published is not None for row in rows)
    if rows:
        header = ["test set", "pairs", "Pearson r", "95% interval", "published"]
        width = len(header) if has_published else -1
        cells = [
            [
                row.dataset.replace("weighted_mean", "weighted mean"),
                f"{row.pairs:,}",
                figure(row.pearson),
                interval(row.interval),
                figure(row.published),
            ][:width]
            for row in rows
        ]
        print_table(header[:width], cells, title=record.name)
    else:
        print(record.name)
    print("\n".join(_notes(record, has_published)), end="\n\n", flush=True)


def say_where_saved(folder: Path, run_id: str | None) -> None:
    log.info("Saved in %s%s", folder, f" and as MLflow run {run_id}" if run_id else "")


def _notes(record: RunRecord, has_published: bool) -> list[str]:
    values = record.metrics.values
    labels = METRIC_TITLES | {
        name: name.replace("/", " on ")
        for name in values
        if name.startswith(("accuracy/", "f1/", "threshold/"))
    }
    notes = [
        ", ".join(f"{label} {figure(values[n])}" for n, label in labels.items() if n in values)
    ]
    if record.published and has_published:
        notes.append(f"Published: {PUBLISHED[record.published].title}.")
    notes += [f"{name} is undefined: {why}." for name, why in record.metrics.undefined.items()]
    if overlaps := [f"{each.name} {each.overlap}" for each in record.test_sets if each.overlap]:
        notes.append(f"Test pairs that are also training pairs: {', '.join(overlaps)}.")
    if record.leaks:
        notes.append(f"Leaked: a pretrained model was trained on {describe_leaks(record.leaks)}.")
    if any(each.is_sample for each in record.test_sets):
        notes.append(SAMPLE_CAVEAT)
    return notes
