"""Measures `sts match` beside its peers: `python -m experiments.matching [MODEL...]`."""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

import sts
from experiments.linked_records import Linked, abt_buy, dblp_acm, quora
from experiments.pages import publish_rows
from sts.analysis.report.table import Cell, ReportTable
from sts.arrays import Floats
from sts.cli.streams import log_to_stderr
from sts.features.neural.embedding import Embedding
from sts.tasks.rows.frames import as_rows

# A system gives the label of each left row's first match.
System = Callable[[Linked, Sequence[str]], Sequence[Any]]
MODELS = ("instant", "fast")
TASKS: dict[str, tuple[Callable[[], Linked], Sequence[str]]] = {
    "Abt-Buy, name": (abt_buy, ["name"]),
    "DBLP-ACM, title": (dblp_acm, ["title"]),
    "DBLP-ACM, title, authors and year": (dblp_acm, ["title", "authors", "year"]),
    "Quora": (quora, ["text"]),
}
_LONGEST = 10_000


def _peer(scores: Callable[[list[str], list[str]], Floats]) -> System:
    def first_matches(lists: Linked, columns: Sequence[str]) -> Sequence[Any]:
        texts = (list(as_rows(side, columns, _LONGEST).texts) for side in lists[:2])
        return lists.right.index[scores(*texts).argmax(axis=1)]

    return first_matches


def _rapidfuzz(left: list[str], right: list[str]) -> Floats:
    from rapidfuzz import fuzz, process, utils

    return process.cdist(left, right, scorer=fuzz.WRatio, processor=utils.default_process)


def _tfidf(left: list[str], right: list[str]) -> Floats:
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3)).fit_transform(left + right)
    return (vectors[: len(left)] @ vectors[len(left) :].T).toarray()


def _minilm(left: list[str], right: list[str]) -> Floats:
    return Embedding().sentence_vectors(left) @ Embedding().sentence_vectors(right).T


def _ours(lists: Linked, columns: Sequence[str], **settings: Any) -> Sequence[Any]:
    return sts.match(lists.left, lists.right, columns=columns, **settings)["match_index"].tolist()


PEERS: dict[str, System] = {
    "RapidFuzz, WRatio": _peer(_rapidfuzz),
    "Character trigrams, tf-idf": _peer(_tfidf),
    "all-MiniLM-L6-v2, cosine": _peer(_minilm),
    "--characters 1": partial(_ours, model="instant", characters=1.0, candidates="tfidf"),
}


def _systems(model: str) -> dict[str, System]:
    ours = partial(_ours, model=model)
    variants: dict[str, System] = {
        f"--model {model} --characters 0": partial(ours, characters=0.0),
        f"--model {model} --one-to-one": partial(ours, one_to_one=True),
    }
    return {f"--model {model}": ours} | (variants if model == MODELS[0] else {})


def _accuracy(system: System, lists: Linked, columns: Sequence[str]) -> float:
    found = zip(lists.left.index, system(lists, columns), strict=True)
    return float(np.mean([pair in lists.links for pair in found]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help="default: the peers too")
    chosen = parser.parse_args().models
    log_to_stderr()
    tasks = {title: (read(), columns) for title, (read, columns) in TASKS.items()}
    header = ["System", *(f"{title} ({len(own.left):,})" for title, (own, _) in tasks.items())]
    order = [*PEERS, *(title for model in MODELS for title in _systems(model))]
    for systems in [*([] if chosen else [PEERS]), *map(_systems, chosen or MODELS)]:
        for title, system in systems.items():
            row: list[Cell] = [title, *(_accuracy(system, *task) for task in tasks.values())]
            publish_rows(
                "findings/studies.md", "matching", ReportTable("", header, [row]).markdown(), order
            )


if __name__ == "__main__":
    main()
