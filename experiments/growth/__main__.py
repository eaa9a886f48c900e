"""Measures how time and memory grow with the input. At full scale, it rewrites the figures.

A study is a module of this package whose `study(folder, scale)` returns them as Markdown.
"""

import argparse
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from experiments.machine import machine
from experiments.pages import publish

STUDIES = ("scoring", "two_phase", "esa", "sharing")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments.growth", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(STUDIES))
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the sizes")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.names if name not in STUDIES]:
        parser.error(f"there is no study {unknown[0]}; choose from {', '.join(STUDIES)}")
    if not 0 < options.scale <= 100:
        parser.error("--scale must be above 0 and at most 100")
    for name in options.names or STUDIES:
        print(f"Study {name}", file=sys.stderr)
        with TemporaryDirectory(prefix="sts-growth-") as folder:
            found = import_module(f"experiments.growth.{name}").study(Path(folder), options.scale)
        figures = f"{found.strip()}\n\nOn {machine()}."
        if options.scale == 1:
            publish("findings/speed.md", name, figures)
        else:
            print(f"{figures}\n", flush=True)


if __name__ == "__main__":
    main()
