"""This workflow finds stored runs and ablations, and writes a report about them."""

import logging
from collections.abc import Sequence
from pathlib import Path

from sts.analysis.ablation import is_ablation, load_ablation
from sts.analysis.diagnostics.errors import error_analyses
from sts.analysis.report import build_report
from sts.data.tables.layout import Layout
from sts.data.triples import load_triples
from sts.errors import ConfigError
from sts.tracking.lookup import find_runs, run_folder

log = logging.getLogger(__name__)


def write_report(
    runs: Sequence[str],
    output: Path,
    *,
    tables: Path | None = None,
    errors: bool = False,
    error_threshold: int | None = None,
    word_pairs: bool = False,
    no_contrast: bool = False,
    triples: Path | None = None,
    encoding: str | None = None,
) -> Path:
    """Write the page and its tables, and return the page. The arguments are `sts report`'s."""
    page = output.expanduser()
    if page.suffix.lower() not in (".html", ".htm") or page.is_dir():
        raise ConfigError(f"The output {page} must be a file that ends in .html.")
    tables = (tables or page.with_name(f"{page.stem}-tables")).expanduser()
    if tables.exists() and not tables.is_dir():
        raise ConfigError(f"The tables need a folder, and {tables} is a file.")

    own_triples = (
        load_triples(triples, Layout(encoding=encoding, naming="flags")) if triples else None
    )
    folders = {reference: run_folder(reference) for reference in runs}
    ablations = [load_ablation(folder) for folder in folders.values() if is_ablation(folder)]
    records = find_runs(name for name, folder in folders.items() if not is_ablation(folder))
    analyses = []
    if errors or error_threshold is not None:
        from sts.config.stored import stored_spec

        if not records:
            raise ConfigError("The error analysis needs a run, and these are all ablations.")
        analyses = error_analyses(list(map(stored_spec, records)), error_threshold)
    report = build_report(
        records,
        ablations,
        errors=analyses,
        triples=() if no_contrast else own_triples,
        word_pairs=word_pairs,
    )
    report.write(page, tables)
    names = report.tables()
    log.info("Its %d tables are in %s, as Markdown, CSV and LaTeX.", len(names), tables)
    if others := sorted(path.stem for path in tables.glob("*.tex") if path.stem not in names):
        log.warning("That folder also holds tables of another report: %s.", ", ".join(others))
    return page
