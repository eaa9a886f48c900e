"""`sts fetch` downloads data and resources ahead of use."""

import argparse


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
        "(fast, fast@1), whose indexes are built too; default: every lexical resource and data set",
    )
    parser.add_argument(
        "--verify",
        action="store_true",
        help="first check every byte of the cached resources and indexes; without a NAME, "
        "fetch nothing",
    )
    options = parser.parse_args(arguments)

    from sts.settings import cache_dir
    from sts.workbench.fetch import fill_cache, verify_cache

    if options.verify:
        for name, intact in verify_cache().items():
            verdict = "intact" if intact else "damaged, and will be rebuilt when next needed"
            print(f"{name}: {verdict}")
    if options.names or not options.verify:
        for name in fill_cache(options.names):
            print(f"{name}: ready", flush=True)
        print(f"The cache is {cache_dir()}")
