"""`sts ablate` measures each feature and group alone, and left out."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from sts.cli.options import add_endpoint_option
from sts.errors import ConfigError

if TYPE_CHECKING:
    from sts.analysis.ablation import Ablation, Variant


def main(arguments: list[str]) -> None:
    options = _parser().parse_intermixed_args(arguments)
    unions = dict(options.union)
    if len(unions) < len(options.union):
        raise ConfigError("Two unions have the same name.")

    from sts.analysis.ablation import as_json
    from sts.cli.output import print_json
    from sts.workbench.ablate import run_ablation

    ablation = run_ablation(options.overrides, options.config_dir, options.chosen, unions)
    if options.json:
        print_json(as_json(ablation))
    else:
        _print(ablation, options.by_set)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sts ablate",
        description="Measure each feature and group alone, and left out. Cross-validated on the "
        "training pairs, or with evaluate=test on the test sets.",
        epilog="example: sts ablate data=sts2012 features=thesis --groups --union KB=wordnet,roget",
    )
    parser.add_argument("overrides", metavar="KEY=VALUE", nargs="*", help="as for `sts run`")
    parser.add_argument("--config-dir", "-cd", type=Path, metavar="DIR", help="your own configs")
    for flag, choice, meaning in (
        ("--alone", "alone", "only the variants that use one feature or group alone"),
        ("--left-out", "without", "only the variants that leave one out"),
        ("--features", "feature", "only single features"),
        ("--groups", "group", "only groups"),
    ):
        parser.add_argument(flag, dest="chosen", action="append_const", const=choice, help=meaning)
    parser.add_argument(
        "--union",
        type=_union,
        action="append",
        metavar="NAME=A,B",
        help="treat these groups and features as one more group; may be repeated",
    )
    parser.add_argument("--by-set", action="store_true", help="print each set's changes too")
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    add_endpoint_option(parser)
    parser.set_defaults(chosen=[], union=[])
    return parser


def _union(text: str) -> tuple[str, list[str]]:
    name, _, members = text.partition("=")
    if not name.strip() or not members.strip():
        raise argparse.ArgumentTypeError(f"{text!r} is not like KB=wordnet,roget")
    return name.strip(), [member.strip() for member in members.strip("[] ").split(",")]


def _print(ablation: "Ablation", by_set: bool) -> None:
    from sts.cli.output import print_table
    from sts.evaluation.formatting import figure, interval, marked, set_title
    from sts.evaluation.means import WEIGHTED_MEAN
    from sts.runner.protocol import POOLED

    def title(dataset: str) -> str:
        reasons = ablation.contamination
        own = reasons.get(dataset) or reasons.get(dataset.removeprefix(f"{POOLED}."))
        return marked(set_title(dataset), reasons if dataset == WEIGHTED_MEAN else own)

    def rows(variant: "Variant") -> list[list[str]]:
        is_full = variant.mode == "full"
        name = variant.title if is_full else variant.subject
        changes = [
            [] if is_full else [figure(e.change, signed=True), interval(e.interval, signed=True)]
            for e in variant.effects
        ]
        if not by_set:
            return [[name, *(figure(effect.pearson) for effect in variant.effects), *changes[-1]]]
        return [
            ["" if position else name, title(effect.dataset), figure(effect.pearson), *change]
            for position, (effect, change) in enumerate(zip(variant.effects, changes, strict=True))
        ]

    sets = [title(effect.dataset) for effect in ablation.full.effects]
    header = ["", *(["set", "Pearson r"] if by_set else sets), "change", "95% interval"]
    print(ablation.name, end="\n\n")
    for heading, variants in ablation.tables().items():
        cells = [row for variant in (ablation.full, *variants) for row in rows(variant)]
        print_table(header, cells, heading, text_columns=2 if by_set else 1)
        print()
    for variant in (ablation.full, *ablation.variants):
        if variant.mean.undefined:
            print(f"{variant.title}: undefined, as {variant.mean.undefined}.")
    if ablation.contamination:
        print(f"Contaminated: {'; '.join(ablation.contamination.values())}.")
    print(ablation.method())
