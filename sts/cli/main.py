"""Picks the subcommand and turns a user's mistake into a short message. Imports nothing heavy."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from sts.cli.logs import log_to_stderr
from sts.support.errors import StsError
from sts.support.version import __version__

COMMANDS = {
    "score": "score two texts, or every row of a file",
    "explain": "show why two texts get their score",
    "train": "fit a model to your own labelled pairs",
    "dedupe": "find the texts of a file that say the same",
    "search": "find the texts of a file that best match a query",
    "run": "train and evaluate a system, with Hydra overrides",
    "ablate": "measure each feature and group alone, and left out",
    "features": "write the feature table to a file",
    "compare": "test whether runs differ",
    "evaluate": "score any system's SemEval output files",
    "report": "write one HTML page about runs",
    "ui": "browse the runs in MLflow",
    "fetch": "download data and resources ahead of use",
    "list": "show the data sets, feature groups, learners and resources",
}
_USER_ERROR = 2
_INTERRUPTED = 128 + signal.SIGINT


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    parser = _parser()
    if not arguments:
        parser.print_help()
        return 0
    command = parser.parse_args(arguments[:1]).command
    log_to_stderr()
    # Asked to stop, as by a scheduler, end as Ctrl-C does: runs are marked, partial files removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return import_module(f"sts.cli.{command}").main(arguments[1:]) or 0
    except BrokenPipeError:
        # The reader, such as `head`, has what it wants. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (StsError, OSError) as error:
        print(f"sts {command}: {error}", file=sys.stderr)
        return _USER_ERROR
    except KeyboardInterrupt:
        print(f"sts {command}: interrupted", file=sys.stderr)
        return _INTERRUPTED


def _parser() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:<10}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="sts",
        usage="sts COMMAND [ARGUMENTS]",
        description="Semantic textual similarity: how alike two sentences are, from 0 to 5.",
        epilog=f"commands:\n{listing}\n\n`sts COMMAND --help` explains each.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help=argparse.SUPPRESS)
    parser.add_argument("--version", action="version", version=f"sts {__version__}")
    return parser
