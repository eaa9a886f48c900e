"""`sts ablate`: measure each feature and group alone, and left out."""

import argparse
import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from sts.errors import ConfigError
from sts.parallel.launch import Launch

if TYPE_CHECKING:
    from omegaconf import DictConfig

    from sts.analysis.ablation import Ablation, Variant
    from sts.runner import RunSpec

log = logging.getLogger(__name__)


def main(arguments: list[str]) -> None:
    options = _parser().parse_intermixed_args(arguments)
    unions = dict(options.union)
    if len(unions) < len(options.union):
        raise ConfigError("Two unions have the same name.")

    from sts.analysis.ablation import LEVELS, MODES, as_json, plan_variants
    from sts.cli.output import print_json
    from sts.config.compose import compose_config

    Launch.begin()
    config = compose_config(options.overrides, options.config_dir)
    spec = _spec(config)
    modes = [mode for mode in MODES if mode in options.chosen] or MODES
    levels = [level for level in LEVELS if level in options.chosen] or LEVELS
    ablation = _run(spec, plan_variants(spec.features, modes, levels, unions), config)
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
    parser.set_defaults(chosen=[], union=[])
    return parser


def _union(text: str) -> tuple[str, list[str]]:
    name, _, members = text.partition("=")
    if not name.strip() or not members.strip():
        raise argparse.ArgumentTypeError(f"{text!r} is not like KB=wordnet,roget")
    return name.strip(), [member.strip() for member in members.strip("[] ").split(",")]


def _spec(config: "DictConfig") -> "RunSpec":
    from sts.analysis.ablation import ablation_basis
    from sts.config.compose import config_errors
    from sts.config.spec import build_spec

    if config.hydra.runtime.choices.get("sweep"):
        raise ConfigError("An ablation cannot sweep. Tune first, and pass the winner's settings.")
    # A run tests by default, but here the test sets must be asked for.
    if not any(each.lstrip("+").startswith("evaluate=") for each in config.hydra.overrides.task):
        config.evaluate = "cv"
    with config_errors():
        spec = build_spec(config, config.hydra)
    ablation_basis(spec)
    # Under the system's own name, it would hide that run from `sts compare NAME`.
    name = spec.name if config.name else f"ablation-{spec.name}"
    return replace(spec, name=name, config={**spec.config, "name": name})


def _run(spec: "RunSpec", variants: "list[Variant]", config: "DictConfig") -> "Ablation":
    from sts.analysis.ablation import ablate, save_ablation

    folder = Path(config.hydra.run.dir).absolute()
    folder.mkdir(parents=True, exist_ok=True)  # Fails before the work, not after it.
    if not config.tracking.enabled:
        ablation = ablate(spec, variants)
        save_ablation(ablation, folder)
        log.info("Saved in %s", folder)
        return ablation

    from sts.tracking.ablation import track_ablation
    from sts.tracking.runs import open_destination

    destination = open_destination(str(config.tracking.experiment), config.tracking.parent)
    ablation, run_id = track_ablation(spec, variants, folder, destination)
    log.info("Saved in %s and as MLflow run %s", folder, run_id)
    return ablation


def _print(ablation: "Ablation", by_set: bool) -> None:
    from sts.analysis.comparison import set_title
    from sts.analysis.formatting import figure, interval
    from sts.cli.output import print_table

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
            ["" if position else name, set_title(effect.dataset), figure(effect.pearson), *change]
            for position, (effect, change) in enumerate(zip(variant.effects, changes, strict=True))
        ]

    sets = [set_title(effect.dataset) for effect in ablation.full.effects]
    header = ["", *(["set", "Pearson r"] if by_set else sets), "change", "95% interval"]
    print(ablation.name, end="\n\n")
    for title, variants in ablation.tables().items():
        cells = [row for variant in (ablation.full, *variants) for row in rows(variant)]
        print_table(header, cells, title, text_columns=2 if by_set else 1)
        print()
    for variant in (ablation.full, *ablation.variants):
        if variant.mean.undefined:
            print(f"{variant.title}: undefined, as {variant.mean.undefined}.")
    print(ablation.method())
