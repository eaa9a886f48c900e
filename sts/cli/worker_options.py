"""The flags that say where a command's work runs."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

from sts.cli.argument_types import at_least
from sts.support.cluster import Cluster, on_cluster


def add_worker_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--workers", type=at_least(1), default=-1, metavar="N", help="default: one for each core")
    add("--cluster", metavar="ADDRESS", help="use a Dask cluster, such as tcp://HOST:8786")


@contextmanager
def chosen_cluster(options: argparse.Namespace) -> Iterator[None]:
    """Work goes to `--cluster`, if given. One that cannot take it fails before any is done."""
    if options.cluster is not None:
        Cluster(options.cluster).check()
    with on_cluster(options.cluster):
        yield
