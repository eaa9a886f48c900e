"""`sts fetch`: download data and resources ahead of use."""

import argparse

import sts
from sts.model import READY_MODELS

# One pair reaches everything that a group loads, the parser included.
_PAIRS = [("One sentence.", "Another sentence.")]


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="sts fetch",
        description="Put data and resources in the cache, so that later commands work offline.",
    )
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="a resource (wordnet), data set (sts2012), feature preset (thesis) or ready model "
        "(fast), whose indexes are built too; default: every lexical resource and data set",
    )
    parser.add_argument(
        "--verify",
        action="store_true",
        help="first check every byte of the cached resources and indexes; without a NAME, "
        "fetch nothing",
    )
    options = parser.parse_args(arguments)
    if options.verify:
        _verify()
    if options.names or not options.verify:
        _fetch(options.names)


def _verify() -> None:
    from sts.storage.cache_folders import verify_all
    from sts.storage.checksums import forget_checksums

    forget_checksums()
    for name, intact in verify_all().items():
        print(f"{name}: {'intact' if intact else 'damaged, and will be rebuilt when next needed'}")


def _fetch(names: list[str]) -> None:
    from sts.config.search_path import config_files
    from sts.data.loading import list_sets, load_sets
    from sts.errors import ConfigError
    from sts.fetch.lookup import fetch, list_resources
    from sts.settings import cache_dir

    resources = [listing.name for listing in list_resources()]
    sets = [listing.name for listing in list_sets()]
    collections = list(dict.fromkeys(name.partition("/")[0] for name in sets))
    presets = list(config_files("features"))
    if unknown := set(names) - {*resources, *sets, *collections, *presets}:
        known = ", ".join([*resources, *collections, *presets])
        raise ConfigError(f"Nothing is called {min(unknown)}. Choose from: {known}.")
    for name in names or [*resources, *collections]:
        if name in resources:
            fetch(name)
        elif name in presets:
            _prepare_preset(name)
        else:
            load_sets([name])
        print(f"{name}: ready", flush=True)
    print(f"The cache is {cache_dir()}")


def _prepare_preset(name: str) -> None:
    from sts.config import load_spec

    for group in load_spec([f"features={name}"]).features.groups.values():
        if not group.learns:
            group.transform(_PAIRS)
    if name in READY_MODELS:  # It has groups that have learned, and may run a network in int8.
        sts.load(name).predict(_PAIRS)
