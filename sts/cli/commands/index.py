"""`sts index` saves the rows of a file, ready to be searched."""

import argparse

from sts.cli.options import (
    add_file_options,
    add_model_option,
    add_worker_options,
    chosen_cluster,
    command_parser,
    source_from,
)

_EXAMPLES = """examples:
  sts index faq.csv --columns question --output faq-index
  sts index more.csv --output faq-index --add
  sts search faq-index "I cannot log in."
"""


def main(arguments: list[str]) -> None:
    """Run the command on the arguments that follow its name."""
    options = _parser().parse_intermixed_args(arguments)

    from sts.workflows.index import index_file

    with chosen_cluster(options):
        source = source_from(options)
        index_file(
            source,
            options.output,
            options.model,
            add=options.add,
            replace=options.replace,
            workers=options.workers,
        )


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
    add_model_option(parser, usual="the index's own, or else ")
    add_worker_options(parser)
    add_file_options(parser, written=False)
    return parser
