"""Scores any system's SemEval output files against their gold scores."""

import logging
from dataclasses import dataclass
from pathlib import Path

from sts.data.tables.layout import Layout
from sts.evaluation.means import WEIGHTED_MEAN
from sts.evaluation.metrics import evaluate
from sts.evaluation.paired import estimates
from sts.evaluation.results import SetResult, set_results
from sts.evaluation.system_output import read_system_output

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Evaluation:
    """An evaluation holds the figures for a system's output files.

    Attributes:
        results: The r on each set, and then the weighted mean.
        metrics: All figures, under the names that a run gives them.
        missing: The gold sets for which there is no output.
        contamination: If a contaminated run wrote the files, why it is so, by set and mean.
    """

    results: tuple[SetResult, ...]
    metrics: dict[str, float]
    missing: list[str]
    contamination: dict[str, str]


def evaluate_files(gold: str, predictions: Path, encoding: str | None = None) -> Evaluation:
    """Score a file or folder of SemEval output against a gold file, folder or named set."""
    output = read_system_output(gold, predictions, Layout(encoding=encoding, naming="flags"))
    if textless := [each.name for each in output.sets if each.keys is None]:
        log.info(
            "The intervals of %s take the pairs as independent. To allow for repeated sentences, "
            "put STS.input.SET.txt beside STS.gs.SET.txt.",
            ", ".join(textless),
        )
    metrics = evaluate(output.sets)
    results = set_results(output.sets, estimates(output.sets), metrics)
    contamination = _contamination(predictions, [scored.name for scored in output.sets])
    return Evaluation(results, metrics.values, output.missing, contamination)


def _contamination(predictions: Path, sets: list[str]) -> dict[str, str]:
    """Ask the run that wrote the files, if they still lie in its folder."""
    folder = predictions.resolve() if predictions.is_dir() else predictions.resolve().parent
    if folder.name != "semeval":
        return {}
    # This import takes a second, which the files of another system need not wait for.
    from sts.runner.folder import RUN_MANIFEST, load_record

    if not (folder.parent / RUN_MANIFEST).is_file():
        return {}
    record = load_record(folder.parent)
    reasons = record.contaminated_sets()
    # A gold file can have any name, so a set that the run does not know may be any of its sets.
    clean = {each.name for each in record.test_sets} - reasons.keys()
    suspect = [name for name in sets if reasons and name not in clean]
    return dict.fromkeys([*suspect, WEIGHTED_MEAN], "; ".join(reasons.values())) if suspect else {}
