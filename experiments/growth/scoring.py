"""Measures `sts score` on a million generated pairs, and on a tenth of that."""

from pathlib import Path

from experiments.growth.text import write_pairs
from experiments.usage import STS, Usage, measure
from sts.analysis.report.table import ReportTable

PAIRS = 1_000_000


def study(folder: Path, scale: float) -> str:
    _score(folder, 100)  # Whatever is built or compiled on first use is so now.
    rows, seconds = [], []
    tenth = max(1, round(PAIRS * scale / 10))
    for count in (tenth, 10 * tenth):
        words, usage = _score(folder, count)
        rate = round(count / usage.seconds)
        rows.append((count, words, round(usage.seconds), rate, usage.peak.rss, usage.peak.pss))
        seconds.append(usage.seconds)
    header = ["Pairs", "Distinct words", "Seconds", "Pairs/s", "Peak RSS, MB", "PSS, MB"]
    return (
        f"{ReportTable('', header, rows).markdown().strip()}\n\n"
        f"Ten times the pairs take {seconds[1] / seconds[0]:.1f} times as long."
    )


def _score(folder: Path, count: int) -> tuple[int, Usage]:
    pairs, scored = folder / "pairs.tsv", folder / "scored.tsv"
    words = write_pairs(pairs, count, seed=count)
    usage = measure(
        [*STS, "score", "--model", "basic", "--input", pairs, "--output", scored], folder
    )
    with scored.open("rb") as lines:
        if (written := sum(1 for _ in lines) - 1) != count:
            raise RuntimeError(f"{written:,} of {count:,} pairs were scored.")
    return words, usage
