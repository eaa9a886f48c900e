"""Times `sts benchmark` on the mteb suite beside sentence-transformers merely encoding its pairs.

Each side is a new process on all cores, from its imports to its end, with MiniLM downloaded. Ours
also evaluates, logs each task to a new MLflow store and writes the tables. The peer runs with its
defaults, and like us encodes each distinct text once.
"""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from experiments.bench.comparison import Comparison, Timed, in_turns, timed
from sts.config.suites import load_suite
from sts.storage.atomic import write_json

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PUBLISHED = {
    "sts2012": 0.7237,
    "sts2013": 0.8060,
    "sts2014": 0.7559,
    "sts2015": 0.8539,
    "sts2016": 0.7899,
    "stsb": 0.8203,
    "sick": 0.7758,
}
MOST_DIFFERENCE = 0.003
PEER = f"""
import json, pathlib
from sentence_transformers import SentenceTransformer
texts = json.loads(pathlib.Path("texts.json").read_bytes())
SentenceTransformer({MODEL!r}, device="cpu").encode(texts)
"""


def compare() -> list[Comparison]:
    pairs = [pair for task in load_suite("mteb").tasks for each in task.test for pair in each.pairs]
    texts = list(dict.fromkeys(text for pair in pairs for text in pair))
    _peer(texts[:1])  # This downloads the model.
    _ours("--sample", "30")
    ours, peer = in_turns(_ours, lambda: _peer(texts), rounds=1)
    difference = max(abs(ours.result[task] - figure) for task, figure in PUBLISHED.items())
    comparison = Comparison(
        work=f"The mteb suite with MiniLM, {len(pairs):,} pairs",
        peer="sentence-transformers, encoding alone",
        seconds=ours.seconds,
        peer_seconds=peer.seconds,
        agreement=f"within {difference:.4f} of MTEB's published figures",
        agrees=bool(difference <= MOST_DIFFERENCE),
    )
    return [comparison]


def _ours(*flags: str) -> Timed[Any]:
    with TemporaryDirectory() as folder:
        seconds = _python(folder, "-m", "sts", "benchmark", MODEL, "--suite=mteb", "-o.", *flags)
        return Timed(seconds, pd.read_csv(Path(folder, "table.csv")).iloc[0])


def _peer(texts: Sequence[str]) -> Timed[Any]:
    with TemporaryDirectory() as folder:
        write_json(Path(folder, "texts.json"), texts)
        return Timed(_python(folder, "-c", PEER), None)


def _python(folder: str, *arguments: str) -> float:
    command = [sys.executable, *arguments]
    return timed(lambda: subprocess.check_output(command, cwd=folder)).seconds
