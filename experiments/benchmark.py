"""Publishes the ready models beside two encoders: `python -m experiments.benchmark [PART...]`.

Each part is one `sts benchmark`, and reuses whichever of its cells have finished before.
"""

import argparse
from dataclasses import replace

import sts
from experiments.pages import publish
from sts.analysis.report.table import Table
from sts.cli.streams import log_to_stderr
from sts.errors import StsError

QUICK = {"token cosine": "features=baseline", "MiniLM": "sentence-transformers/all-MiniLM-L6-v2"}
SYSTEMS = {
    **QUICK,
    "mpnet": "sentence-transformers/all-mpnet-base-v2",
    **{name: name for name in ("basic", "instant", "fast", "balanced", "best")},
}
SAMPLE = 100
PARTS = {
    **{f"{suite}-sample": (SYSTEMS, suite, SAMPLE) for suite in ("domains", "semeval", "mteb")},
    **{suite: (QUICK, suite, None) for suite in ("mteb", "semeval")},
}


def figures(part: str) -> str:
    """Return the tables of one part as Markdown."""
    systems, suite, sample = PARTS[part]
    found = sts.benchmark(systems, suite, f"outputs/tables/{part}", sample=sample)
    if found.failures:
        raise StsError("\n".join(found.problems()))
    tables = found.tables()
    tables["systems"] = _without(tables["systems"], "pairs/s")  # The page on speed has those.
    if systems is QUICK:
        del tables["systems"]
    del tables["runs"]
    return "\n\n".join(map(_markdown, tables.values()))


def _markdown(table: Table) -> str:
    note = table.note.replace("*", r"\*")
    return f"### {table.title}\n\n{table.markdown()}\n{note}"


def _without(table: Table, name: str) -> Table:
    kept = [at for at, column in enumerate(table.columns) if column.name != name]
    rows = [[row[at] for at in kept] for row in table.rows]
    return replace(table, header=[table.header[at] for at in kept], rows=rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parts = parser.parse_args().parts
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    log_to_stderr()
    for part in parts or PARTS:
        publish("findings/benchmark.md", part, figures(part))


if __name__ == "__main__":
    main()
