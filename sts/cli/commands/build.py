"""`sts build` makes a full model from any encoder."""

import argparse
import logging
from pathlib import Path

from sts.cli.options import (
    add_endpoint_option,
    add_worker_options,
    at_least,
    chosen_cluster,
    command_parser,
)
from sts.workbench.building import RECIPES, SAMPLE

log = logging.getLogger(__name__)

_EXAMPLES = """examples:
  sts build sentence-transformers/all-mpnet-base-v2 --output mine
  sts build intfloat/e5-small-v2 --prompt "query: " --output mine
  sts build endpoint:nomic-embed-text --endpoint http://localhost:11434/v1 --output mine"""


def main(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)

    from sts.cli.output import print_json
    from sts.model.storage import CARD, CARD_KEY
    from sts.workbench.building.build import build

    with chosen_cluster(options):
        model = build(
            options.encoder,
            options.output,
            recipe=options.recipe,
            prompt=options.prompt,
            prompt_name=options.prompt_name,
            pooling=options.pooling,
            dimensions=options.dimensions,
            train_size=options.train_size,
            sample=options.sample,
            workers=options.workers,
        )
    if options.json:
        print_json({"start_edition": model.start_edition, "gains": model.training["gains"]})
    else:
        print(model.training[CARD_KEY], end="")
    log.info("Saved in %s, with its card as %s. Use it with --model.", options.output, CARD)


def _parser() -> argparse.ArgumentParser:
    parser = command_parser(
        "build",
        "sts build [OPTIONS] ENCODER --output DIR",
        "Make a model on the scale of 0 to 5 from any sentence encoder, and measure its gain.\n"
        "It says first how long that will take. If interrupted, the same command resumes.",
        _EXAMPLES,
    )
    add = parser.add_argument
    add("encoder", metavar="ENCODER", help="a Hugging Face name, a folder, or endpoint:MODEL")
    add("--output", type=Path, required=True, metavar="DIR", help="the new model's folder")
    add(
        "--recipe",
        choices=RECIPES,
        default=RECIPES[0],
        help="the ready model whose features and learner to use (default: %(default)s; the others "
        "run no second transformer)",
    )
    add("--prompt", metavar="TEXT", help="what goes before each text, such as 'query: '")
    add("--prompt-name", metavar="NAME", help="use one of the encoder's own prompts")
    add("--pooling", metavar="MODE", help="mean, cls, lasttoken, ... (default: the encoder's own)")
    add("--dimensions", type=at_least(1), metavar="N", help="keep so much of each vector")
    add("--train-size", type=at_least(1), metavar="N", help="learn from only so many pairs")
    add(
        "--sample",
        type=at_least(0),
        default=SAMPLE,
        metavar="N",
        help="the pairs of each other corpus on the card (default: %(default)s; 0 for none)",
    )
    add_endpoint_option(parser)
    add_worker_options(parser)
    add("--json", action="store_true", help="print the card's figures as JSON")
    return parser
