"""Writes the review page of `dedupe` or `match`, with the command that applies its decisions."""

import argparse
import os
import shlex
import subprocess
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from sts.features.served.group import calls_endpoint
from sts.tasks.duplicates import Duplicates
from sts.tasks.match import Matches
from sts.tasks.review.page import DOWNLOAD, Command, write_page
from sts.tasks.rows.files import FileRows

_INPUTS = ("file", "right")
_PATHS = (*_INPUTS, "against", "model", "output", "kept", "pairs")
# These change no row of the result. The new decisions hold the earlier ones.
_LEFT_OUT = (
    *("html", "thresholds", "json", "workers", "cluster"),
    *("decisions", "decisions_delimiter", "decisions_encoding", "decisions_sheet"),
)
_WRITTEN_ALIKE = (".csv", ".tsv", ".txt", ".xlsx", ".jsonl", ".json", ".parquet")


def write_review(
    parser: argparse.ArgumentParser,
    options: argparse.Namespace,
    found: Duplicates | Matches,
    files: list[FileRows],
) -> None:
    """Write the page that `--html` names, given the command's parser, options and result."""
    groups = found.model.features.groups.values() if found.model else ()
    is_served = any(map(calls_endpoint, groups))
    write_page(options.html, found, files, applying_command(parser, options, is_served))


def applying_command(
    parser: argparse.ArgumentParser, options: argparse.Namespace, is_served: bool = False
) -> Command:
    """Return the user's command with the downloaded decisions, and an output for the result.

    The page may go to others, so the command names no folder outside the working one. If the model
    `is_served` by an endpoint, it does not name its address either.
    """
    settings = {
        name: value
        for name, value in vars(options).items()
        if name not in _LEFT_OUT and value != parser.get_default(name)
    }
    paths = {name: settings[name] for name in _PATHS if name in settings}
    shown = _without_folders(list(paths.values()))
    settings |= {name: shown[path] for name, path in paths.items()}
    notes = []
    moved = [own for path, own in shown.items() if _resolved(own) != _resolved(path)]
    if moved:
        notes.append(f"The folders of these are left out: {', '.join(moved)}.")
    if "-" in (options.file, settings.get("right"), settings.get("against")):
        notes.append("Give it the same standard input.")
    if Path(DOWNLOAD).exists() and _resolved(options.decisions or ".") != _resolved(DOWNLOAD):
        notes.append(f"There is a {DOWNLOAD} already: load it here before you replace it.")
    if is_served:
        settings["endpoint"] = "URL"
        notes.append("Put the endpoint's address in place of URL.")

    flag, word = ("kept", "kept") if "kept" in options else ("output", "matched")
    output = settings.pop(flag, None) or _new_file(options.file, word)
    files = [settings.pop(name) for name in _INPUTS if name in settings]
    settings |= {"decisions": DOWNLOAD, flag: output}
    words = [
        *parser.prog.split(),
        *(f"./{file}" if file.startswith("-") and file != "-" else file for file in files),
        *(word for name, value in settings.items() for word in _spelt(name, value)),
    ]
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return Command(join(words), " ".join(notes))


def _without_folders(paths: list[str]) -> dict[str, str]:
    """Return what to show for each path. Two files of one name stay apart."""
    shown = {path: Path(path).name if _leaves_the_folder(path) else path for path in paths}
    files = Counter(own for own, _ in {(own, _resolved(path)) for path, own in shown.items()})
    return {
        path: f"FOLDER_{at}/{own}" if own != path and files[own] > 1 else own
        for at, (path, own) in enumerate(shown.items(), start=1)
    }


def _leaves_the_folder(path: str) -> bool:
    return bool(Path(path).anchor) or path.startswith("~") or ".." in Path(path).parts


def _resolved(path: str) -> Path:
    return Path(path).expanduser().resolve()


def _new_file(source: str, word: str) -> str:
    """Return a name such as `tickets-kept.csv`, which no file in the working folder has."""
    path = Path("rows" if source == "-" else source)
    ending = path.suffix if path.suffix.lower() in _WRITTEN_ALIKE else ".csv"
    names = (f"{path.stem}-{word}{f'-{n}' if n > 1 else ''}{ending}" for n in count(1))
    return next(name for name in names if not Path(name).exists())


def _spelt(name: str, value: Any) -> Iterator[str]:
    """Yield the arguments that give an option its value."""
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        yield f"--{flag}" if value else f"--no-{flag}"
        return
    for own in map(str, value if isinstance(value, list) else [value]):
        yield from [f"--{flag}={own}"] if own.startswith("-") and own != "-" else [f"--{flag}", own]
