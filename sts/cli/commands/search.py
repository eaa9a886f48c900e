"""`sts search`: find the texts of a file that best match a query."""

import argparse
import logging
from typing import TYPE_CHECKING, NamedTuple

from sts.cli.options import (
    add_file_options,
    add_model_option,
    add_worker_options,
    at_least,
    chosen_cluster,
    layout_from,
    model_from,
)
from sts.errors import ConfigError
from sts.retrieval import METHODS
from sts.text.display import one_line

if TYPE_CHECKING:
    from sts.data.tables.table import Row, Table
    from sts.retrieval.search import Matches

log = logging.getLogger(__name__)

_USUAL_TOP = 10
_ADDED = ("line", "rank", "similarity")
_EXAMPLES = """examples:
  sts search tickets.csv "I cannot log in."
  sts search tickets.xlsx "I cannot log in." --threshold 3 --output matches.xlsx
"""


class _Hit(NamedTuple):
    rank: int
    score: float
    rows: list["Row"]
    """One text and its exact repeats."""


def main(arguments: list[str]) -> None:
    options = _parser().parse_intermixed_args(arguments)

    from sts.cli.output import print_json
    from sts.data.tables.table import open_table
    from sts.data.tables.writing import check_target
    from sts.retrieval.search import search

    if options.json and options.output == "-":
        raise ConfigError("Only one of --json and `--output -` can print.")
    check_target("--output", options.output, options.file)
    with (
        chosen_cluster(options),
        open_table(options.file, layout_from(options), texts=1) as table,
    ):
        model = model_from(options, [options.query])
        found = search(
            model,
            (row.texts[0] for row in table),
            options.query,
            top=options.top or (_USUAL_TOP if options.threshold is None else None),
            threshold=options.threshold,
            method=options.candidates,
            workers=options.workers,
        )
        hits = _hits(table, found)
        if options.output:
            _write(options.output, table, hits)
        if options.json:
            about = {"query": options.query, "scale": model.scale, "candidates": found.method}
            print_json(about | {"matches": _as_json(table, hits)})
        elif hits and not options.output:
            _print(hits)
        how = "all" if found.method == "all" else f"the closest by {found.method}"
        log.info(
            f"{len(hits):,} match(es) on the scale {model.scale}. "
            f"Scored {found.scored:,} distinct text(s) ({how})."
        )
        if found.empty:
            log.warning(f"{len(found.empty):,} empty text(s) were left out of the search.")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sts search",
        usage="sts search [OPTIONS] FILE QUERY",
        description="Find the texts of a file that are closest in meaning to a query.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="with one column of text; - is standard input")
    add("query", metavar="QUERY", help="in quotes; a whole sentence works best")
    add_model_option(parser)
    add("--threshold", type=float, metavar="SCORE", help="the least score of a match")
    add(
        "--top",
        type=at_least(1),
        metavar="N",
        help=f"how many distinct texts (default: {_USUAL_TOP}, or all that reach --threshold)",
    )
    add(
        "--output",
        metavar="FILE",
        help="write the matching rows as csv, tsv, xlsx, jsonl or parquet; - prints",
    )
    add("--json", action="store_true", help="print the matches as JSON")
    add(
        "--candidates",
        choices=METHODS,
        default="auto",
        help="how to find the texts that the model scores (default: all in a small file, "
        "else embedding if the model has an encoder, else tfidf)",
    )
    add_worker_options(parser)
    add_file_options(parser)
    return parser


def _hits(table: "Table", found: "Matches") -> list[_Hit]:
    from sts.model.scoring import rounded

    wanted = {position for match in found.best for position in match.positions}
    rows = {position: row for position, row in enumerate(table) if position in wanted}
    return [
        _Hit(rank, rounded(score), [rows[position] for position in positions])
        for rank, (positions, score) in enumerate(found.best, start=1)
    ]


def _write(target: str, table: "Table", hits: list[_Hit]) -> None:
    from sts.data.tables.writing import write_table

    rows = ((*row.cells, row.line, hit.rank, hit.score) for hit in hits for row in hit.rows)
    write_table(target, (*table.names, *_ADDED), rows, like=table)


def _as_json(table: "Table", hits: list[_Hit]) -> list[dict[str, object]]:
    from sts.data.tables.writing import json_rows

    described = iter(json_rows(table, [row for hit in hits for row in hit.rows]))
    return [
        {"rank": hit.rank, "similarity": hit.score, "rows": [next(described) for _ in hit.rows]}
        for hit in hits
    ]


def _print(hits: list[_Hit]) -> None:
    from sts.cli.output import print_table

    lines = (
        (
            str(rank),
            f"{score:.2f}",
            f"{first.line} and {len(repeats):,} more" if repeats else str(first.line),
            one_line(first.texts[0]),
        )
        for rank, score, (first, *repeats) in hits
    )
    print_table(("rank", "similarity", "line", "text"), lines, text_columns=4)
