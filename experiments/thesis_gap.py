"""Varies each known difference from the thesis on 2012: `python -m experiments.thesis_gap`.

The variants come from the thesis's text and its worked example. Their test scores describe them,
and choose nothing. Finished runs are kept, so the same command goes on after an interruption.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from experiments.corpus_settings import THESIS_ESA
from experiments.pages import publish
from experiments.runs import resumed_run
from sts.analysis.report.table import Cell, ReportColumn, ReportTable, signed, two_places
from sts.analysis.results import result_rows
from sts.arrays import Floats
from sts.cli.streams import log_to_stderr
from sts.config import load_spec
from sts.corpora.index import load_term_index
from sts.evaluation.correlation import pearson
from sts.evaluation.means import WEIGHTED_MEAN
from sts.evaluation.paired import estimates
from sts.evaluation.scored_set import scored_sets
from sts.features.knowledge.word_match import content_tokens
from sts.features.knowledge.wordnet import LinJiangConrath
from sts.features.numbering import number
from sts.features.surface.overlap import LemmaOverlap, dice
from sts.features.surface.rouge import Rouge
from sts.runner import RunRecord
from sts.runner.run_data import RunData
from sts.text.frozen.words import stem
from sts.text.sentence import Sentence, SentencePair

PAGE = "findings/reproduction.md"
STUDY = "thesis_gap"
SYSTEM = ["data=sts2012", "features=thesis"]

# What the thesis is known to do otherwise.
KNOWN = {
    "ROUGE without stop words": ["group.rouge.keep_stop_words=false"],
    "ROUGE-W scaled as in ROUGE-1.5.5": [
        "group.rouge._target_=experiments.thesis_gap.ScriptRouge",
        "group.rouge.exponent=1.2",
    ],
    "Lemma overlap by Dice": ["group.lemma._target_=experiments.thesis_gap.DiceLemmas"],
    "WordNet within a part of speech": ["group.wordnet.tagged_senses=true"],
    "No match outside WordNet": ["group.wordnet._target_=experiments.thesis_gap.WordNetOnly"],
    "ESA with the thesis's settings": [
        f"group.esa.{key}={'null' if value is None else value}" for key, value in THESIS_ESA.items()
    ],
}
ALL_KNOWN = [*chain(*KNOWN.values())]
VARIANTS = {
    "Ours": [],
    **KNOWN,
    "All six": ALL_KNOWN,
    # What the thesis leaves open, or does with a corpus that we lack.
    "ROUGE without stemming": ["group.rouge.stem=false"],
    "Roget by concept vectors": ["group.roget.method=concept_vector"],
    "idf from WordNet's glosses": [f"group.{g}.idf_corpus=wordnet" for g in ("wordnet", "roget")],
    # Where we do as the thesis says, to see how much depends on it.
    "One model for all sets": ["data.protocol=pooled"],
}
FLATTER = "learner.phase_two_gamma=0.001"

TRAINING_SETS = ("MSRpar", "MSRvid", "SMTeuroparl")
# The thesis's Tables 7, 8 and 10.
PUBLISHED_ALONE = {
    "lemma_overlap": (0.39, 0.36, 0.55),
    "jaro": (0.33, 0.19, 0.54),
    "longest_common_subsequence": (0.18, 0.48, 0.30),
    "rouge_1": (0.63, 0.78, 0.58),
    "rouge_2": (0.41, 0.62, 0.39),
    "rouge_w": (0.52, 0.75, 0.53),
    "rouge_su4": (0.56, 0.67, 0.46),
    "lin": (0.24, 0.71, 0.21),
    "jiang_conrath": (0.26, 0.75, 0.21),
    "roget": (0.20, 0.72, 0.21),
    "esa": (0.33, 0.83, 0.45),
}


class DiceLemmas(LemmaOverlap):
    """Divides the shared lemmas by the mean size of the two sets, and not by the smaller."""

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        one, other = ({t.lemma for t in side.tokens if t.is_word} for side in (first, second))
        return (dice(len(one & other), len(one), len(other)),)


@dataclass(eq=False, repr=False)
class ScriptRouge(Rouge):
    """Scales ROUGE-W as ROUGE-1.5.5 does, which weights the reference's length twice.

    Longer texts then score less, even if they are equal. Each text is the reference by half.
    """

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        values = super().compute(pairs)
        terms = [[side.terms(self.stem, self.keep_stop_words) for side in pair] for pair in pairs]
        lengths = np.array([[max(len(side), 1) for side in pair] for pair in terms])
        factors = 2 * lengths.sum(axis=1) / (lengths + lengths**self.exponent).sum(axis=1)
        values[:, self.columns().index("rouge_w")] *= factors
        return values


class WordNetOnly(LinJiangConrath):
    """Matches words by their senses alone, so a name or a number scores 0 even with itself."""

    def similarities(self, pairs: Sequence[SentencePair]) -> Floats:
        tokens = map(content_tokens, chain(*pairs))
        texts = number([sorted({(token.lemma, token.pos) for token in text}) for text in tokens])
        idf = load_term_index(self.idf_corpus).idf(stem(lemma) for lemma, _ in texts.items)
        weights, starts = idf[texts.numbers], texts.starts[:-1]
        sums = np.add.reduceat(self.best_matches(texts) * weights, starts, axis=1)
        means = sums / np.add.reduceat(weights, starts)
        return (means[:, ::2] + means[:, 1::2]).T / 2


def features_alone() -> ReportTable:
    """Tabulate each feature's r on the training sets: ours, with the known changes, published."""
    sources = _feature_correlations([]), _feature_correlations(ALL_KNOWN), PUBLISHED_ALONE
    rows = [
        [column, *(" / ".join(map(two_places, source[column])) for source in sources)]
        for column in PUBLISHED_ALONE
    ]
    return ReportTable("", ["Feature", "Ours", "All six", "Published"], rows)


def _feature_correlations(overrides: Sequence[str]) -> dict[str, list[float]]:
    spec = load_spec([*SYSTEM, "evaluate=cv", *overrides])
    data = RunData.prepare(spec)
    found: dict[str, list[float]] = {column: [] for column in spec.features.columns}
    for name in TRAINING_SETS:
        table = spec.features.table(data.extracted.take(data.train_rows[name]))
        for column, values in zip(found, table.T, strict=True):
            found[column].append(pearson(data.train[name].gold, values))
    return found


def variants() -> ReportTable:
    """Tabulate each variant's two-phase r, its change from ours, and the standard learner's r."""
    two_phase = {name: _run(name, "two_phase", own) for name, own in VARIANTS.items()}
    standard = {
        name: result_rows(_run(name, "standard", own))[-1] for name, own in VARIANTS.items()
    }
    predictions = {name: record.predictions for name, record in two_phase.items()}
    predictions["Phase two's gamma 0.001"] = _run("flatter", "two_phase", [FLATTER]).predictions
    predictions["No clipping or rule for equal texts"] = _unclipped(two_phase["Ours"])
    found = {name: estimates(scored_sets(table)) for name, table in predictions.items()}

    published = result_rows(two_phase["Ours"])
    rows: list[list[Cell]] = [
        ["Published", *(row.published for row in published), None, None, standard["Ours"].published]
    ]
    for name, by_set in found.items():
        change = by_set[WEIGHTED_MEAN] - found["Ours"][WEIGHTED_MEAN]
        changes = [None, None] if name == "Ours" else [change.value, change.interval]
        alone = standard[name].pearson if name in standard else None
        rows.append([name, *(r.value for r in by_set.values()), *changes, alone])
    sets = [row.dataset for row in published[:-1]]
    beside: list[str | ReportColumn] = [
        ReportColumn("Change", signed),
        ReportColumn("95% interval", signed),
        "Standard",
    ]
    return ReportTable("", ["", *sets, "Weighted mean", *beside], rows)


def _run(name: str, learner: str, overrides: Sequence[str]) -> RunRecord:
    label = re.sub(r"\W+", "-", f"{learner} {name}")
    chosen = [*SYSTEM, f"learner={learner}", *overrides]
    return resumed_run(STUDY, label, chosen, Path("outputs", STUDY))


def _unclipped(record: RunRecord) -> pd.DataFrame:
    """Return the run's predictions as its learners gave them."""
    assert record.predictions is not None
    assert record.test_features is not None
    table = record.predictions.copy()
    for each in record.test_sets:
        rows = table["dataset"] == each.name
        learner = record.models[str(each.model)].learner
        table.loc[rows, "prediction"] = learner.predict(record.test_features[rows].to_numpy())
    return table


if __name__ == "__main__":
    log_to_stderr()
    publish(PAGE, "thesis features", features_alone().markdown())
    publish(PAGE, "thesis variants", variants().markdown())
