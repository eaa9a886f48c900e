"""Measures how much of the large resources a second worker shares with the first."""

from pathlib import Path

from experiments.growth.text import write_pairs
from experiments.usage import STS, Usage, measure
from sts.analysis.report.table import ReportTable
from sts.settings import cache_dir

GROUPS = ("esa", "pmi", "word_vectors", "wordnet", "roget")
PAIRS = 4_000
_FEWEST_PAIRS = 2_000  # With fewer, no worker is started.


def study(folder: Path, scale: float) -> str:
    _extract(folder, 5, workers=1)  # Builds the resources.
    rows = []
    for workers in (1, 2):
        usage = _extract(folder, max(_FEWEST_PAIRS, round(PAIRS * scale)), workers)
        rows.append((workers, usage.processes, *usage.mapped, *usage.peak))
    sizes = [
        f"{part} {size}, MB" for part in ("Resources'", "All") for size in ("RSS", "PSS", "USS")
    ]
    return ReportTable("", ["Workers", "Processes", *sizes], rows).markdown()


def _extract(folder: Path, count: int, workers: int) -> Usage:
    write_pairs(folder / "train.tsv", count, seed=1)
    write_pairs(folder / "test.tsv", 5, seed=0)
    data = "data=file", "data.train=[train.tsv]", "data.test=[test.tsv]"
    system = f"features.groups=[{','.join(GROUPS)}]", f"workers={workers}", "cache=false"
    command = [*STS, "features", *data, *system, "--output", "features.tsv"]
    return measure(command, folder, watched=cache_dir() / "resources")
