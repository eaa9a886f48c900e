"""Compares coverage with similarity on marked answers: `python -m experiments.coverage`."""

import argparse
import hashlib
import re
import string
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

import sts
from experiments.auc import auc, shown
from experiments.pages import publish_rows
from sts.analysis.report.table import ReportTable
from sts.arrays import Floats
from sts.cli.streams import log_to_stderr
from sts.data.loading import load_sets
from sts.data.pairs import Pair
from sts.data.sets import pinned_files
from sts.evaluation.paired import Estimate
from sts.evaluation.scored_set import numbered
from sts.fetch.lookup import obtain
from sts.fetch.resource import Resource
from sts.model import READY_MODELS
from sts.model.model import Model

STUDENTS_HEADER = ["Model", "Answers", "Similarity", "Coverage", "Difference"]
NQ301_HEADER = [
    *("Model", "Answers", "Similarity", "Token recall", "Coverage"),
    *("Over similarity", "Over token recall"),
]
_PUNCTUATION = str.maketrans("", "", string.punctuation)


class Answer(NamedTuple):
    text: str
    references: list[str]
    is_right: bool
    question: str


def student_answers(sample: int) -> list[Answer]:
    """Return a seeded sample of SciEntsBank's test answers."""
    answers = [
        Answer(answer, [reference], bool(label), question)
        for each in load_sets(["scientsbank"])
        for (reference, answer), label, question in zip(
            each.pairs, each.gold, each.groups or (), strict=True
        )
    ]
    return [answers[row] for row in np.random.default_rng(0).permutation(len(answers))[:sample]]


def nq301_answers() -> list[Answer]:
    """Return NQ301's answers, with people's judgements."""
    files = tuple(file for path, file in pinned_files().items() if path.startswith("nq301/"))
    folder = obtain(Resource("nq301", "judged short answers (Kamalloo et al. 2023)", "MIT", files))
    judged, gold = (
        pd.read_csv(folder / f"NQ301_{name}.tsv", sep="\t", dtype=str, keep_default_na=False)
        for name in ("human", "BEM")
    )
    references = dict(zip(gold["Question"], gold["Gold answers"], strict=True))
    return [
        Answer(answer, references[question].split(" | "), verdict == "Yes", question)
        for question, answer, verdict in judged[["Question", "Model answer", "Acceptable?"]].values
    ]


def is_held_out(question: str) -> bool:
    """Tell whether a question of NQ301 is in the half on which no rule was chosen."""
    return hashlib.sha256(question.encode()).digest()[0] % 2 == 1


def token_recall(pairs: Sequence[Pair]) -> Floats:
    """Return the share of each reference's tokens that its answer has, normalised as in SQuAD."""

    def tokens(text: str) -> Counter[str]:
        return Counter(re.sub(r"\b(an?|the)\b", " ", text.lower().translate(_PUNCTUATION)).split())

    counts = [(tokens(answer), tokens(reference)) for answer, reference in pairs]
    return np.array([(given & wanted).total() / (wanted.total() or 1) for given, wanted in counts])


def best_scores(measure: Callable[[list[Pair]], Floats], answers: Sequence[Answer]) -> Floats:
    """Return each answer's highest score with any of its references."""
    scores = measure([(each.text, reference) for each in answers for reference in each.references])
    starts = np.cumsum([0, *(len(each.references) for each in answers[:-1])])
    return np.maximum.reduceat(scores, starts)


def _auc(answers: Sequence[Answer], scores: Floats) -> Estimate:
    labels = np.array([each.is_right for each in answers], dtype=float)
    return auc(labels, scores, numbered([each.question for each in answers]))


def _figures(answers: Sequence[Answer], scores: Sequence[Floats]) -> list[str]:
    """Return the count, the AUC of each measure, and the last one's lead over each other."""
    *others, coverage = estimates = [_auc(answers, each) for each in scores]
    values = (f"{each.value:.3f}" for each in estimates)
    return [f"{len(answers):,}", *values, *(shown(coverage - each, "+") for each in others)]


def _publish(table: str, header: list[str], row: list[str]) -> None:
    publish_rows(
        "findings/studies.md", table, ReportTable("", header, [row]).markdown(), READY_MODELS
    )


def measure(name: str, model: Model, sample: int) -> None:
    """Publish a model's row of each table."""
    answers = student_answers(sample)
    scores = [best_scores(each, answers) for each in (model.predict, model.coverage)]
    _publish("coverage", STUDENTS_HEADER, [name, *_figures(answers, scores)])

    answers = nq301_answers()
    scores = [best_scores(each, answers) for each in (model.predict, token_recall, model.coverage)]
    _publish("coverage-nq301", NQ301_HEADER, [name, *_figures(answers, scores)])
    rows = [row for row, each in enumerate(answers) if is_held_out(each.question)]
    held_out = _figures([answers[row] for row in rows], [each[rows] for each in scores])
    _publish("coverage-nq301-held-out", NQ301_HEADER, [name, *held_out])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", default=READY_MODELS)
    parser.add_argument("--sample", type=int, default=6_000, help="the most students' answers")
    options = parser.parse_args()
    log_to_stderr()
    for name in options.models:
        measure(name, sts.load(name), options.sample)


if __name__ == "__main__":
    main()
