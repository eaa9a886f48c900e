"""`sts benchmark` evaluates any systems on a suite of tasks, and writes a paper's tables."""

import argparse
import sys
from pathlib import Path

from sts.cli.options import add_endpoint_option
from sts.errors import StsError

_SYSTEMS = """\
a SYSTEM is one of:
  fast, a model's folder or MLflow URI   scored as it is
  experiment=NAME, or other overrides    trained anew for each task
  a Hugging Face name or folder          its cosine, or its score if it is a cross-encoder
  endpoint:MODEL                         the cosine of its vectors, from --endpoint
  judge:MODEL                            the score of a language model, from --endpoint
  module:function                        called with a list of pairs, for a score each
  a folder of predictions                TASK/SET.txt, with a score on each line

example: sts benchmark mine:score features=baseline fast --suite mteb --output tables"""


def main(arguments: list[str]) -> None:
    options = _parser().parse_intermixed_args(arguments)
    options.trained_on = {
        system: [] if sets == "none" else sets.split(",") for system, sets in options.trained_on
    }
    sys.path.append(str(Path.cwd()))  # For module:function.

    from sts.cli.output import print_table
    from sts.workbench.benchmark import benchmark

    found = benchmark(**vars(options))
    for name, table in found.tables().items():
        if name != "runs":
            header, *rows = table.cells()
            print_table(header, rows, table.title)
            print(table.note, end="\n\n")
    if options.output:
        print(f"Wrote {options.output / 'table.html'}, and the tables beside it.")
    if found.failures:
        raise StsError("\n".join(["Not every run finished.", *found.problems()]))
    for problem in found.problems():
        print(problem)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sts benchmark",
        description="Evaluate any systems on a suite of tasks, and write a paper's tables.",
        epilog=_SYSTEMS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("systems", nargs="+", metavar="SYSTEM", help="see below")
    add(
        "--suite",
        default="semeval",
        metavar="NAME",
        help="semeval (the default), mteb, domains, multilingual, or a YAML file",
    )
    add("-o", "--output", type=Path, metavar="DIR", help="for CSV, Markdown, LaTeX and a page")
    add("--sample", type=int, metavar="N", help="test on about N pairs of each task")
    add("--seed", type=int, default=0, help="of the sample, the experiments and the bootstrap")
    add(
        "--trained-on",
        nargs=2,
        action="append",
        default=[],
        metavar=("SYSTEM", "SETS"),
        help="the labelled sets that a system has seen, as stsb/train,quora or none",
    )
    add("--config-dir", "-cd", type=Path, metavar="DIR", help="your own configs and suite/")
    add("--fresh", action="store_true", help="run even the cells that have finished before")
    add("--no-tracking", dest="tracking", action="store_false", help="log nothing to MLflow")
    add_endpoint_option(parser)
    return parser
