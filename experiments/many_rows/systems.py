"""Runs `sts dedupe` or its peer on some texts, as a whole command."""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from experiments.usage import STS, Usage, measure

MODEL = "instant"
_PEER = (sys.executable, "-m", "experiments.many_rows.peer")


def deduplicate(
    system: str, texts: Sequence[str], threshold: float
) -> tuple[Usage, dict[str, str]]:
    """Return what a system took, and for each text the one that it kept in its place.

    `system` is `semhash`, or `sts` with any further flags.
    """
    with tempfile.TemporaryDirectory(prefix="sts-") as folder:
        source, output = Path(folder, "rows.csv"), Path(folder, "out.csv")
        pd.DataFrame({"text": texts}).to_csv(source, index=False)
        name, *own = system.split()
        flags = (*own, "--model", MODEL, "--threshold", threshold, "--output", output)
        ours, theirs = [*STS, "dedupe", source, *flags], [*_PEER, source, threshold, output]
        settings = {"PYTHONPATH": str(Path(__file__).parents[2])}
        usage = measure(ours if name == "sts" else theirs, Path(folder), settings)
        found = pd.read_csv(output, keep_default_na=False, dtype=str)
    if name == "sts":
        at_line = dict(zip(found["line"], texts, strict=True))
        found["original"] = list(map(at_line.get, found["duplicate_of"], texts))
    return usage, dict(zip(texts, found["original"], strict=True))
