"""Publishes the ready models beside two encoders: `python -m experiments.benchmark [PART...]`.

Each part is one `sts benchmark`, and reuses whichever of its cells have finished before.
"""

import argparse

import sts
from experiments.pages import publish
from sts.cli.streams import log_to_stderr
from sts.errors import StsError

QUICK = {"token cosine": "features=baseline", "MiniLM": "sentence-transformers/all-MiniLM-L6-v2"}
SYSTEMS = {
    **QUICK,
    "mpnet": "sentence-transformers/all-mpnet-base-v2",
    **{name: name for name in ("basic", "instant", "fast", "balanced", "best")},
}
SAMPLE = 500
PARTS = {
    **{f"{suite}-sample": (SYSTEMS, suite, SAMPLE) for suite in ("domains", "mteb")},
    "mteb": (QUICK, "mteb", None),
}


def figures(part: str) -> str:
    """Return the table of one part as Markdown."""
    systems, suite, sample = PARTS[part]
    found = sts.benchmark(systems, suite, f"outputs/tables/{part}", sample=sample)
    if found.failures:
        raise StsError("\n".join(found.problems()))
    table = found.tables()["table"]
    # Only the page's first table has its note, which explains the marks and names the editions.
    note = table.note.replace("*", r"\*") if suite == "domains" else ""
    return f"{table.markdown()}\n{note}"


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
