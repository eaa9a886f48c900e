"""`sts run`: train and evaluate a system, with Hydra overrides."""

import argparse
from pathlib import Path


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="sts run", add_help=False, allow_abbrev=False)
    parser.add_argument("--config-dir", "-cd", type=Path)
    options, rest = parser.parse_known_args(arguments)
    # Hydra refuses flags between overrides. The values of its flags hold no `=`.
    overrides = [each for each in rest if each[:1] != "-" and ("=" in each or each[:1] == "~")]
    flags = [each for each in rest if each not in overrides]
    from sts.cli.run_launch import launch

    launch(flags, overrides, options.config_dir)
