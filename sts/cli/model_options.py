"""The flags that choose a model. Imports nothing heavy before parsing."""

import argparse
from collections.abc import Iterable
from typing import TYPE_CHECKING

import sts
from sts.cli.argument_types import at_least
from sts.model import DEFAULT_MODEL
from sts.support.errors import DataError

if TYPE_CHECKING:
    from sts.model.model import Model


def add_model_option(parser: argparse.ArgumentParser, role: str = "the model") -> None:
    parser.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        help=f"{role}: fast (the default), best, basic (needs no download), a folder from "
        "`sts train` or `sts run`, or an MLflow URI",
    )


def add_length_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--max-characters",
        type=at_least(1),
        default=10_000,
        metavar="N",
        help="the longest text allowed (default: %(default)s)",
    )


def model_from(options: argparse.Namespace, texts: Iterable[str] = ()) -> "Model":
    """The model of `--model` under `--max-characters`, which `texts` must keep to."""
    from dataclasses import replace

    limit = options.max_characters
    if (longest := max(map(len, texts), default=0)) > limit:
        raise DataError(
            f"A text has {longest:,} characters. Shorten it, or raise --max-characters from "
            f"{limit:,}."
        )
    return replace(sts.load(options.model), max_characters=limit)
