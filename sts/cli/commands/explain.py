"""`sts explain` shows why two texts get their score."""

import argparse
import logging
import os
from pathlib import Path

from sts.cli.options import add_length_option, add_model_option, length_limit
from sts.errors import ConfigError, DataError
from sts.loading import load_for_texts
from sts.text.display import one_line

log = logging.getLogger(__name__)


def main(arguments: list[str]) -> None:
    """Run the command on the arguments that follow its name."""
    options = _parser().parse_intermixed_args(arguments)
    page = options.html and options.html.expanduser()
    if page and (page.suffix.lower() not in (".html", ".htm") or page.is_dir()):
        raise ConfigError(f"--html must be a file that ends in .html, and {page} is not.")
    first, second = options.texts
    if options.files:
        first, second = (
            _read(Path(name).expanduser(), options.encoding, page) for name in options.texts
        )
    elif all(map(os.path.isfile, options.texts)):
        log.warning("Comparing the names of two files. To compare what they hold, add --files.")
    model = load_for_texts(options.model, (first, second), length_limit(options))
    explanation = model.explain(first, second, coverage=options.coverage)

    from sts.cli.output import print_json
    from sts.cli.reports.explanation import print_explanation
    from sts.storage.atomic import write_text

    if page:
        write_text(page, explanation.as_html())
        log.info("Wrote %s", page)
    if options.json:
        print_json(explanation.as_json())
    else:
        print_explanation(explanation)


def _read(path: Path, encoding: str | None, page: Path | None) -> str:
    from sts.data.tables.decoding import open_text
    from sts.data.tables.layout import Layout

    if not os.path.isfile(path):  # noqa: PTH113  # Unlike Path's, it takes a name of any length.
        raise DataError(f"--files takes two text files, and {one_line(str(path))} is no file.")
    if page and page.exists() and page.samefile(path):
        raise ConfigError(f"--html would overwrite {path}. Name another file.")
    return "".join(open_text(path, str(path), Layout(encoding=encoding, naming="flags")).lines())


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sts explain",
        description="Say in plain words why two texts get their score and their verdict, and what "
        "each kind of evidence adds. Long texts are compared sentence by sentence.",
        epilog='example: sts explain "3 people were hurt." "30 people were injured."',
    )
    parser.add_argument("texts", nargs=2, metavar="TEXT")
    parser.add_argument("--files", action="store_true", help="read each TEXT from that text file")
    parser.add_argument("--encoding", help="of those files, such as utf-8 or cp1250")
    add_model_option(parser)
    parser.add_argument(
        "--coverage",
        action="store_true",
        help="take the second text for a reference, and list what the first leaves out of it",
    )
    parser.add_argument("--json", action="store_true", help="print the explanation as JSON")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write it as a web page")
    add_length_option(parser)
    return parser
