"""`sts index` saves the rows of a file, ready to be searched."""

import argparse
from pathlib import Path

from sts.cli.options import (
    add_file_options,
    add_model_option,
    add_worker_options,
    chosen_cluster,
    command_parser,
    input_file,
)
from sts.model import RETRIEVAL_MODEL

_EXAMPLES = """examples:
  sts index faq.csv --columns question --output faq-index
  sts index more.csv --output faq-index --add
  sts search faq-index "I cannot log in."
"""


def main(arguments: list[str]) -> None:
    """Run the command on the arguments that follow its name."""
    options = _parser().parse_intermixed_args(arguments)
    file, folder = input_file(options), Path(options.output).expanduser()

    from sts.data.tables.targets import check_not_input
    from sts.loading import loading
    from sts.tasks.index import index_to_extend, save_index
    from sts.tasks.rows.files import open_files

    old = index_to_extend(folder, options.model, options.add, options.replace)
    check_not_input(folder.rglob("*"), [file.path])
    own, usual = (file.within(old.model.max_characters), old.columns) if old else (file, ())
    with (
        chosen_cluster(options),
        loading(options.model or RETRIEVAL_MODEL, file.layout.max_characters) as load,
        open_files(own, usual=usual) as (rows,),
    ):
        model = old.model if old else load()
        save_index(rows, folder, model, options.add, options.replace, options.workers)


def _parser() -> argparse.ArgumentParser:
    parser = command_parser(
        "index",
        "sts index [OPTIONS] FILE --output DIR",
        "Save the rows of a file with their vectors and their model, for `sts search`.",
        _EXAMPLES,
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="with a text in each row; - is standard input")
    add("--output", required=True, metavar="DIR", help="the index's folder")
    either = parser.add_mutually_exclusive_group().add_argument
    either("--add", action="store_true", help="add the rows that the index does not have yet")
    either("--replace", action="store_true", help="discard the index's rows from other files")
    add_model_option(parser, usual="the index's own, or else ", model=RETRIEVAL_MODEL)
    add_worker_options(parser)
    add_file_options(parser, written=False)
    return parser
