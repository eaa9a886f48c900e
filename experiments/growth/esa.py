"""Builds an ESA index from a generated dump of the built-in size, and of ten times that."""

from pathlib import Path

import numpy as np

from experiments.growth.text import write_dump, write_pairs
from experiments.usage import STS, measure
from sts.analysis.report.table import Cell, ReportTable

ARTICLES = 24_650


def study(folder: Path, scale: float) -> str:
    write_pairs(folder / "pairs.tsv", 5, seed=0)
    articles = max(1, round(ARTICLES * scale))
    header = ["Articles", "Words", "Distinct stems", "Dump, MB", "Stored, MB", "Seconds"]
    rows = [_index(folder, count) for count in (articles, 10 * articles)]
    return ReportTable("", [*header, "Peak RSS, MB", "PSS, MB"], rows).markdown()


def _index(folder: Path, count: int) -> list[Cell]:
    dump, cache = folder / "dump.xml", folder / f"cache-{count}"
    words = write_dump(dump, count, seed=count)
    data = "data=file", "data.train=[pairs.tsv]", "data.test=[pairs.tsv]"
    system = "features.groups=[esa]", f"group.esa.corpus={dump.name}", "cache=false"
    command = [*STS, "features", *data, *system, "--output", "features.tsv"]
    usage = measure(command, folder, {"STS_CACHE": str(cache)})

    (stream,) = cache.glob("resources/token-stream-*")
    if (documents := len(np.load(stream / "starts.npy")) - 1) != count:
        raise RuntimeError(f"{documents:,} of {count:,} articles were read.")
    stems = len(np.load(stream / "stem_rows.npy"))
    sizes = dump.stat().st_size, sum(file.stat().st_size for file in cache.rglob("*"))
    megabytes = [round(size / 1e6) for size in sizes]
    return [count, words, stems, *megabytes, round(usage.seconds), usage.peak.rss, usage.peak.pss]
