"""`sts run`: reads the command line, and starts early what will be slow to start."""

import argparse
import gc
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sts.cli.logs import log_to_stderr
from sts.cli.quick_start import first_imports, has_paid_for_imports
from sts.tracking.recorder import Recorder


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="sts run", add_help=False, allow_abbrev=False)
    parser.add_argument("--config-dir", "-cd", type=Path)
    options, rest = parser.parse_known_args(arguments)
    # Hydra refuses flags between overrides. The values of its flags hold no `=`.
    overrides = [each for each in rest if each[:1] != "-" and ("=" in each or each[:1] == "~")]
    flags = [each for each in rest if each not in overrides]
    with _recorder_for(flags, overrides) as recorder:
        with first_imports():
            from sts.cli.run_launch import launch

        launch(flags, overrides, options.config_dir, recorder)


@contextmanager
def _recorder_for(flags: list[str], overrides: list[str]) -> Iterator[Recorder | None]:
    """For what looks like one tracked run. A wrong guess costs time, and changes nothing else."""
    unsuited = any(each.startswith(("sweep=", "tracking.enabled=false")) for each in overrides)
    if flags or unsuited or has_paid_for_imports():
        yield None
        return
    with closing(Recorder(set_up=log_to_stderr)) as recorder:
        yield recorder
    gc.freeze()  # Spares the exit a search for garbage.
