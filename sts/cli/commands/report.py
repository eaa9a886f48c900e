"""`sts report`: one HTML page about runs and ablations."""

import argparse
import logging
from pathlib import Path

from sts.errors import ConfigError

log = logging.getLogger(__name__)


def main(arguments: list[str]) -> None:
    options = _parser().parse_intermixed_args(arguments)
    page = options.output.expanduser()
    if page.suffix.lower() not in (".html", ".htm") or page.is_dir():
        raise ConfigError(f"The output {page} must be a file that ends in .html.")
    tables = (options.tables or page.with_name(f"{page.stem}-tables")).expanduser()
    if tables.exists() and not tables.is_dir():
        raise ConfigError(f"The tables need a folder, and {tables} is a file.")

    from sts.analysis.ablation import is_ablation, load_ablation
    from sts.analysis.diagnostics.errors import error_analyses
    from sts.analysis.report import build_report
    from sts.data.triples import load_triples
    from sts.tracking.lookup import find_runs, run_folder

    triples = load_triples(options.triples) if options.triples else None
    folders = {reference: run_folder(reference) for reference in options.runs}
    ablations = [load_ablation(folder) for folder in folders.values() if is_ablation(folder)]
    records = find_runs(name for name, folder in folders.items() if not is_ablation(folder))
    errors = []
    if options.errors or options.error_threshold is not None:
        from sts.config.stored import stored_spec

        if not records:
            raise ConfigError("The error analysis needs a run, and these are all ablations.")
        errors = error_analyses(list(map(stored_spec, records)), options.error_threshold)
    report = build_report(
        records,
        ablations,
        errors=errors,
        triples=() if options.no_contrast else triples,
        word_pairs=options.word_pairs,
    )
    report.write(page, tables)
    log.info("Its %d tables are in %s, as Markdown, CSV and LaTeX.", len(report.tables()), tables)
    print(page)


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
    return parser
