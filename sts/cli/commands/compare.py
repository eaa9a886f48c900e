"""`sts compare` tests whether runs differ."""

import argparse
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sts.analysis.comparison import Comparison


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="sts compare", description="Test whether the first run differs from each other one."
    )
    parser.add_argument(
        "runs",
        metavar="RUN",
        nargs="+",
        help="a run's folder, id or name; a multirun stands for its jobs",
    )
    parser.add_argument("--all-pairs", action="store_true", help="every run against every other")
    parser.add_argument(
        "--measure",
        default="pearson",
        help="pearson (the default) or spearman; for yes/no labels accuracy, f1, macro_f1 or "
        "average_precision; for rankings top1_accuracy",
    )
    parser.add_argument(
        "--test",
        choices=("williams", "steiger"),
        default="williams",
        help="the test of correlations; default: %(default)s",
    )
    parser.add_argument(
        "--on",
        choices=("test", "cv"),
        help="test sets or out-of-fold predictions; default: test, if every run has it",
    )
    parser.add_argument("--seed", type=int, default=0, help="the bootstrap's seed; default: 0")
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    options = parser.parse_intermixed_args(arguments)

    from sts.analysis.comparison import compare
    from sts.cli.output import print_json
    from sts.tracking.lookup import find_runs

    comparison = compare(
        find_runs(options.runs),
        options.seed,
        test=options.test,
        all_pairs=options.all_pairs,
        on=options.on,
        measure=options.measure,
    )
    if options.json:
        print_json(comparison.as_json())
    else:
        _print(comparison)


def _print(comparison: "Comparison") -> None:
    from sts.evaluation.formatting import CONTAMINATED, figure, interval, marked, p_value, set_title
    from sts.evaluation.measures import MEASURES, Decisions

    measure = MEASURES[comparison.measure]
    test = "exact" if isinstance(measure, Decisions) else comparison.test.title()
    labels = {name: _label(position) for position, name in enumerate(comparison.standings)}
    contaminated = {name: comparison.contamination.get(name, {}) for name in labels}
    for name, label in labels.items():
        print(f"{label}: {marked(name, contaminated[name])}")
    print()
    # The mean of one set would only repeat it.
    shown = slice(1 if len(comparison.contrasts[0].differences) == 2 else None)
    _print_table(
        ["set", "run", "pairs", measure.title, "95% interval", "p (r = 0)"],
        (
            [
                "" if position else set_title(row.dataset),
                marked(labels[name], row.dataset in contaminated[name]),
                "" if position else f"{row.pairs:,}",
                figure(row.value),
                interval(row.interval),
                p_value(row.p_against_zero),
            ]
            for rows in list(zip(*comparison.standings.values(), strict=True))[shown]
            for position, (name, row) in enumerate(zip(labels, rows, strict=True))
        ),
        text_columns=2,
    )
    for contrast in comparison.contrasts:
        print()
        change = f"{labels[contrast.first]} - {labels[contrast.second]}"
        _print_table(
            ["set", change, "Zou", f"p {test}", "bootstrap", "p", "p Holm", ""],
            (
                [
                    set_title(row.dataset),
                    figure(row.difference, signed=True),
                    interval(row.zou, signed=True) if row.zou else "",
                    p_value(row.p_test),
                    interval(row.bootstrap, signed=True),
                    p_value(row.p_bootstrap),
                    p_value(row.p_holm),
                    "holds" if row.holds else CONTAMINATED if row.contaminated else "",
                ]
                for row in contrast.differences[shown]
            ),
        )
        print("\n".join(contrast.sentences()))
    print("", *comparison.notes(), comparison.method(), sep="\n")


def _print_table(header: list[str], rows: Iterable[list[str]], text_columns: int = 1) -> None:
    """Print a table without the columns that do not apply to its measure."""
    from sts.cli.output import print_table

    columns = [each for each in zip(header, *rows, strict=True) if any(each[1:]) or not each[0]]
    kept_header, *kept_rows = map(list, zip(*columns, strict=True))
    print_table(kept_header, kept_rows, text_columns=text_columns)


def _label(position: int) -> str:
    """Return a run's letter: A to Z, and then AA."""
    earlier, last = divmod(position, 26)
    return (_label(earlier - 1) if earlier else "") + chr(ord("A") + last)
