"""`sts report` writes one HTML page about runs and ablations."""

import argparse
from pathlib import Path

from sts.cli.options import add_endpoint_option


def main(arguments: list[str]) -> None:
    options = _parser().parse_intermixed_args(arguments)

    from sts.workbench.report import write_report

    print(write_report(**vars(options)))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sts report", description="Write one self-contained HTML page about runs."
    )
    add = parser.add_argument
    add("runs", nargs="+", metavar="RUN", help="folder, id or name of a run, multirun or ablation")
    add(
        "-o",
        "--output",
        type=Path,
        default="report.html",
        metavar="FILE",
        help="default: %(default)s",
    )
    add("--tables", type=Path, metavar="DIR", help="default: beside the page, as report-tables")
    add("--figures", type=Path, metavar="DIR", help="also save each figure there, as PDF and SVG")
    add("--errors", action="store_true", help="add the error analysis, which trains models")
    add(
        "--error-threshold",
        type=int,
        metavar="N",
        help="list the pairs that at least N models get wrong; default: half of them",
    )
    add(
        "--word-pairs",
        action="store_true",
        help="add similar word pairs by gold class; needs WordNet, Wikipedia and the parser",
    )
    contrast = parser.add_mutually_exclusive_group().add_argument
    contrast("--no-contrast", action="store_true", help="skip the contrast diagnostic")
    contrast("--triples", type=Path, metavar="FILE", help="your own triples for that diagnostic")
    add("--encoding", help="of the file of triples; detected unless given")
    add_endpoint_option(parser)
    return parser
