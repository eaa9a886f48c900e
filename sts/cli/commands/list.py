"""`sts list` shows what there is to choose from."""

import argparse
from pathlib import Path
from typing import Any

_CHOICES = ("data", "features", "learner", "experiment", "sweep")
_TOPICS = (*_CHOICES, "suite", "groups", "sets", "resources", "models")


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="sts list", description="What there is to choose from.")
    parser.add_argument("topic", nargs="?", choices=_TOPICS, help="default: all of them")
    parser.add_argument("--config-dir", type=Path, help="a folder of your own config files")
    parser.add_argument("--json", action="store_true", help="machine-readable output")
    options = parser.parse_args(arguments)

    from sts.cli.output import print_json
    from sts.config.catalogue import list_topic

    topics = [options.topic] if options.topic else _TOPICS
    listings = {topic: list_topic(topic, options.config_dir) for topic in topics}
    if options.json:
        print_json(listings)
        return
    for topic, entries in listings.items():
        _print(topic, entries)
        print()


def _print(topic: str, entries: list[dict[str, Any]]) -> None:
    from sts.cli.output import print_table
    from sts.evaluation.formatting import figure, rate

    if topic in (*_CHOICES, "suite"):
        rows = [[entry["name"], entry["description"]] for entry in entries]
        print_table(["--suite" if topic == "suite" else f"{topic}=", ""], rows, text_columns=2)
    elif topic == "models":
        rows = [[e["name"], ", ".join(e["editions"]), e["description"]] for e in entries]
        print_table(["--model", "editions", ""], rows, text_columns=3)
        print("A plain name means the newest edition.")
    elif topic == "groups":
        rows = [
            [
                entry["name"],
                entry["source"],
                ", ".join(entry["resources"]),
                str(len(entry["columns"])),
                figure(entry["pearson"]),
                rate(entry["pairs_per_second"]),
            ]
            for entry in entries
        ]
        header = ["features.groups", "source", "resources", "columns", "r", "pairs/s"]
        print_table(header, rows, text_columns=3)
        print("r: the best column alone, on the 2012 training sets. pairs/s: on one core.")
    elif topic == "sets":
        keys = ("name", "language", "measure", "citation", "licence")
        rows = [[*(e[key] for key in keys), "yes" if e["cached"] else "no"] for e in entries]
        print_table([topic, *keys[1:-1], "terms", "cached"], rows, text_columns=6)
    else:
        rows = [[e["name"], e["licence"], "yes" if e["cached"] else "no"] for e in entries]
        print_table([topic, "terms", "cached"], rows, text_columns=3)
