"""`sts evaluate`: score any system's SemEval output files."""

import argparse
import math
from dataclasses import asdict
from pathlib import Path


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="sts evaluate", description="Score any system's SemEval output files."
    )
    parser.add_argument(
        "gold",
        metavar="GOLD",
        help="a file of scores, a folder of STS.gs.SET.txt, or a name such as sts2015",
    )
    parser.add_argument(
        "predictions",
        metavar="PREDICTIONS",
        type=Path,
        help="a file with a score on each line, or a folder of STS.output.SET.txt",
    )
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    options = parser.parse_args(arguments)

    from sts.analysis.comparison import p_value, set_title
    from sts.analysis.formatting import METRIC_TITLES, interval
    from sts.cli.output import print_json, print_table
    from sts.evaluation.metrics import evaluate
    from sts.evaluation.paired import estimates
    from sts.evaluation.standing import standings
    from sts.evaluation.system_output import read_system_output

    output = read_system_output(options.gold, options.predictions)
    metrics = evaluate(output.sets)
    rows = standings(output.sets, estimates(output.sets), metrics)
    if options.json:
        results = [asdict(row) for row in rows]
        print_json({"results": results, "metrics": metrics.values, "missing": output.missing})
        return
    is_single = len(output.sets) == 1
    shown = rows[:1] if is_single else rows
    print_table(
        ["test set", "pairs", "Pearson r", "95% interval", "p (r = 0)", "Spearman"],
        (
            [
                set_title(row.dataset),
                f"{row.pairs:,}",
                _official(row.pearson),
                interval(row.interval),
                p_value(row.p_against_zero),
                _official(metrics.values.get(f"spearman/{row.dataset}")),
            ]
            for row in shown
        ),
    )
    if not is_single:
        pooled = (name for name in METRIC_TITLES if name in metrics.values)
        print(", ".join(f"{METRIC_TITLES[n]} {_official(metrics.values[n])}" for n in pooled))
    for row in shown:
        if row.undefined:
            print(f"{set_title(row.dataset)}: r is undefined: {row.undefined}.")
    if output.missing:
        print(f"No output for {', '.join(output.missing)}: these figures cover the rest alone.")


def _official(value: float | None) -> str:
    """To four places, as the task's results are published."""
    return "" if value is None else "undefined" if math.isnan(value) else f"{value:.4f}"
