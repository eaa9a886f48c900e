"""Puts the sections of a report together."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from sts.analysis.ablation import Ablation
from sts.analysis.cohorts import Cohort, cohorts
from sts.analysis.diagnostics.contrast import contrast
from sts.analysis.diagnostics.errors import ErrorAnalysis
from sts.analysis.report import features, predictions, results
from sts.analysis.report.diagnostic import diagnostic
from sts.analysis.report.page import Block, Heading, Notice, Report, Section
from sts.analysis.report.provenance import provenance
from sts.data.triples import Triple, load_triples
from sts.errors import ConfigError, FormatError, ResourceError
from sts.progress import track
from sts.runner.protocol import POOLED
from sts.runner.record import RunRecord

log = logging.getLogger(__name__)
Item = TypeVar("Item")

_DESCRIBES = (
    "Analyses of test sets describe, and never choose: a feature, subset or setting picked by them "
    "has seen the test labels. Choose by cross-validation on the training pairs."
)
_SUBSETS = (
    "Phase one of a two-phase run has a model for each subset of the features. Here each is scored "
    "on the test sets by itself. This describes, and must not choose: the best of so many is "
    "partly luck."
)
_ERRORS = (
    "A prediction is an error if it and the gold score lie on opposite sides of the band from 2 to "
    "3 (on other scales, the middle fifth). The predictions are out of fold, for training pairs."
)


def build_report(
    records: Sequence[RunRecord],
    ablations: Sequence[Ablation] = (),
    *,
    errors: Sequence[ErrorAnalysis] = (),
    triples: Sequence[Triple] | None = None,
    word_pairs: bool = False,
) -> Report:
    """`triples` are for the contrast diagnostic: by default the built-in ones, and `()` skips it.
    `word_pairs` needs WordNet, Wikipedia and the parser."""
    names = [record.name for record in records]
    if not names and not ablations:
        raise ConfigError("A report needs at least one run or ablation.")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ConfigError(f"Two runs are both named {repeated[0]}. Give them different names.")
    groups = cohorts(records)

    def by_cohort(section: Callable[[Cohort], Iterable[Block]]) -> list[Block]:
        blocks: list[Block] = []
        for cohort in groups:
            own = list(section(cohort))
            blocks += [Heading(cohort.title), *own] if own and len(groups) > 1 else own
        return blocks

    tested = any(record.predictions is not None for record in records)
    warning = [Notice(_DESCRIBES)] if tested else []
    ablated = [*features.layers(ablations), *_each(features.ablation, ablations)]
    sections = [
        _section("Results", by_cohort(results.results)),
        _section("Comparisons", by_cohort(results.comparisons)),
        _section("Across corpora", by_cohort(results.spread)),
        _section("Contrast set", _contrast(records, triples)),
        _section("Ablations", ablated),
        _section("Feature subsets", _each(_subsets, records), _SUBSETS),
        _section("Predictions", _each(predictions.predictions, records), *warning),
        _section("Error analysis", _each(predictions.errors, errors), _ERRORS),
        _section("Similar words", by_cohort(predictions.word_pairs) if word_pairs else []),
        _section("Provenance", provenance(records, ablations)),
    ]
    titles = "; ".join(cohort.title for cohort in groups)
    parts = ((len(records), "run", f" on {titles}"), (len(ablations), "ablation", ""))
    summary = ", and ".join(f"{n} {noun}{'s' * (n > 1)}{rest}" for n, noun, rest in parts if n)
    return Report("Semantic textual similarity", summary, [s for s in sections if s.blocks])


def _section(title: str, blocks: Iterable[Block], *introduction: Block) -> Section:
    content = list(blocks)
    return Section(title, [*introduction, *content] if content else [])


def _each(section: Callable[[Item], Iterable[Block]], items: Sequence[Item]) -> list[Block]:
    return [block for item in items for block in section(item)]


def _subsets(record: RunRecord) -> list[Block]:
    try:
        return list(features.subsets(record))
    except FormatError as error:
        return [_left_out("subset analysis", record, error)]


def _contrast(records: Sequence[RunRecord], triples: Sequence[Triple] | None) -> Iterator[Block]:
    with_model = [record for record in records if POOLED in list(record.models)]
    own = load_triples() if triples is None else triples
    if not own or not with_model:
        return
    yield (
        f"Each of {len(own):,} sentences has a paraphrase, and a minimal change that alters its "
        "meaning. A model passes where it scores the paraphrase higher; a tie fails. The model is "
        "the one trained on all of a run's training pairs."
        + (" The triples are model-labelled." if triples is None else "")
    )
    found = {}
    for record in track(with_model, "Scoring the contrast set", len(with_model)):
        try:
            found[record.name] = contrast(record.models[POOLED], own)
        except (FormatError, ResourceError) as error:
            yield _left_out("contrast diagnostic", record, error)
    yield from diagnostic(found)


def _left_out(part: str, record: RunRecord, error: Exception) -> Notice:
    """A run from another machine or release may have a model that cannot be used here."""
    text = f"The {part} of {record.name} is left out. {error}"
    log.warning("%s", text)
    return Notice(text)
