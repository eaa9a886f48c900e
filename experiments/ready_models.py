"""Builds ready models and writes their cards: `python -m experiments.ready_models NAME...`.

A plain name builds `experiment=NAME` as the edition after the last released one, and freezes that
recipe. An edition such as fast@1 is left as it is, and only its figures are measured again. If a
recipe has changed only in its topic or its cascade, `--reuse` keeps all that the last edition
learned.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from experiments import cards
from experiments.pages import DOCS
from experiments.recipes import freeze
from sts.analysis.diagnostics.contrast import contrast
from sts.cli.streams import log_to_stderr
from sts.config import load_spec
from sts.config.search_path import CONFIG_DIR, config_files
from sts.encoders.published import MULTILINGUAL_MINILM
from sts.errors import ConfigError
from sts.loading import load
from sts.model import MANIFEST, MULTILINGUAL_MODEL, READY_FOLDER
from sts.model.model import Model, load_model, model_checksum
from sts.model.storage import FORMAT_VERSION, without_folders
from sts.runner import RunSpec
from sts.runner.finishing import TEST, TRAIN, finished_model
from sts.runner.run_data import RunData
from sts.storage.atomic import write_text
from sts.storage.manifests import read_sealed, write_sealed

PAGE = DOCS / "reference/models.md"


class Plan(NamedTuple):
    """Names the data that a model learns from and is measured on."""

    train: Sequence[str] = TRAIN
    test: Sequence[str] = TEST
    suite: str = "domains"
    seen: Sequence[str] = ("quora", "mrpc")
    """Tasks of the suite that some model has seen, left out so that all means cover the same."""
    encoder: str | None = None
    """The encoder that the model was made from, whose cosine its card shows too."""


PLANS = {
    MULTILINGUAL_MODEL: Plan(
        ["stsb-mixed"], ["sts2017-multi"], "multilingual", (), MULTILINGUAL_MINILM
    ),
    "instant": Plan(encoder="sentence-transformers/all-MiniLM-L6-v2"),
}


def next_edition(name: str) -> str:
    """Return the edition after the last one whose checksums a release has fixed."""
    lines = (READY_FOLDER / "SHA256SUMS").read_text(encoding="utf-8").splitlines()
    released = (line.split()[1].partition("/")[0].split("@") for line in lines)
    return f"{name}@{max((int(number) for own, number in released if own == name), default=0) + 1}"


def build(edition: str, plan: Plan, folder: Path, conf: Path, reuse: bool = False) -> None:
    """Train the newest recipe, save the model in `folder`, and freeze the recipe in `conf`."""
    choices = [f"experiment={edition.partition('@')[0]}", f"name={edition}", "data=file"]
    # Without test sets, a run would cross-validate, and fit its groups in every fold.
    data = [f"data.train=[{','.join(plan.train)}]", f"data.test=[{','.join(plan.test)}]"]
    spec = load_spec([*choices, *data, "evaluate=test", "data.predict_unscored=false"])
    config = {**spec.config, "choices": spec.config["choices"] | {"edition": edition}}
    spec = replace(spec, config=config)
    if reuse:
        name, _, number = edition.partition("@")
        earlier = f"{name}@{int(number) - 1}"
        _carried_over(earlier, spec).save(folder)
        _share_arrays(folder, earlier)
    else:
        finished_model(spec).save(folder)
    freeze(spec, edition, conf)


def _carried_over(edition: str, spec: RunSpec) -> Model:
    """Return an edition with the spec's topic and cascade, on which its learner does not depend."""
    model, frozen = load(edition), load_spec([f"experiment={edition}"])
    features = replace(model.features, topic=spec.features.topic, cascade=spec.features.cascade)
    if _learned_from(frozen) != _learned_from(spec):
        raise ConfigError(f"The recipe differs from that of {edition} in what is learned.")
    if set(model.training["sets"]) != {each.source for each in spec.train}:
        raise ConfigError(f"{edition} has learned from other sets.")
    if features.cascade:
        quick = spec.features.without([features.cascade.group])
        data = RunData.prepare(replace(spec, features=quick))
        rows = data.training_rows(data.assignments[-1]).with_rewrites()
        columns = dict(zip(quick.columns, quick.table(rows.extracted).T, strict=True))
        features = features.with_fitted_cascade(columns, rows.gold)
    training = model.training | {"config": without_folders(spec.config)}
    return replace(model, features=features, training=training, edition=None)


def _learned_from(spec: RunSpec) -> list[object]:
    """Return the settings that decide what the groups and the learner learn."""
    features = spec.features
    return [
        [(name, group.get_params()) for name, group in features.groups.items()],
        (features.columns, features.respell, features.passage_length),
        (spec.config["learner"], spec.augment, spec.augment_symbols),
    ]


def _share_arrays(folder: Path, earlier: str) -> None:
    """Let a saved edition use the arrays of an earlier one, in place of its copy of them."""
    manifest, theirs = (
        read_sealed(each / MANIFEST, "model", FORMAT_VERSION)
        for each in (folder, READY_FOLDER / earlier)
    )
    shared = {"arrays_of": theirs.get("arrays_of", earlier)}
    checksum = model_checksum(load_model(folder))
    write_sealed(folder / MANIFEST, manifest | shared | {"arrays_sha256": theirs["arrays_sha256"]})
    (folder / "arrays.npz").unlink()
    assert model_checksum(load_model(folder)) == checksum


def measure(model: Model, edition: str, plan: Plan, sample: int) -> tuple[list[str], str]:
    """Return an edition's figures, in the order of `cards.FIGURES`, and its card."""
    by_set, (r, inside, width) = cards.on_test_sets(model, plan.test)
    by_corpus = other_r = ""
    if sample:
        systems: dict[str, Model | str] = {edition: model}
        if plan.encoder:
            systems[plan.encoder] = plan.encoder
        by_corpus, other_r = cards.on_other_corpora(systems, sample, plan.suite, plan.seen)
    card = "\n".join([*cards.sources(model), "", by_set, "", by_corpus])
    return [r, other_r, f"{contrast(model).overall.value:.0%}", inside, width], card


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="+", metavar="NAME")
    add("--train", nargs="+", metavar="SET")
    add("--test", nargs="+", metavar="SET")
    add(
        "--sample", type=int, default=500, help="pairs of each task of the suite; 0 leaves them out"
    )
    add("--replace", action="store_true", help="build an unreleased edition again")
    add("--reuse", action="store_true", help="keep all that the last edition learned")
    add("--output", type=Path, metavar="DIR", help="write everything here, not in the project")
    options = parser.parse_args()
    output = options.output
    models, conf = (output, output / "conf") if output else (READY_FOLDER, CONFIG_DIR)
    for name in options.names:
        if "@" in name:
            if not (models / name).is_dir() and not (READY_FOLDER / name).is_dir():
                parser.error(f"there is no edition {name}. A plain name builds the next one")
        elif name not in config_files("experiment"):
            parser.error(f"there is no recipe conf/experiment/{name}.yaml")
        elif (models / next_edition(name)).exists() and not options.replace:
            parser.error(
                f"{next_edition(name)} exists. Give --replace, or if it has been released, add its "
                "checksums to sts/model/ready/SHA256SUMS"
            )
    log_to_stderr()
    for name in options.names:
        edition = name if "@" in name else next_edition(name)
        plan = PLANS.get(name.partition("@")[0], Plan())
        plan = plan._replace(train=options.train or plan.train, test=options.test or plan.test)
        if edition != name:
            build(edition, plan, models / edition, conf, options.reuse)
        model = load_model((models if (models / edition).is_dir() else READY_FOLDER) / edition)
        figures, card = measure(model, edition, plan, options.sample)
        print(edition, *map(": ".join, zip(cards.FIGURES, figures, strict=True)), card, sep="\n")
        page = output / PAGE.name if output else PAGE
        text = (page if page.is_file() else PAGE).read_text(encoding="utf-8")
        write_text(page, cards.with_edition(text, edition, figures, card))


if __name__ == "__main__":
    main()
