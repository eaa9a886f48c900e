"""Builds a model on an encoder: it plans the run, trains, measures the gain and saves."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from sts.config import load_spec
from sts.encoders.files import ModelFiles
from sts.errors import ConfigError
from sts.features.group import FeatureGroup, stored_settings
from sts.features.neural.embedding import Embedding
from sts.features.neural.naming import Encoder, find_encoder, split_settings
from sts.features.neural.soft_alignment import SoftAlignment
from sts.kinds import dotted_name, stored_name
from sts.loading import load
from sts.model.model import Model
from sts.model.storage import CARD_KEY, check_destination, without_folders
from sts.retrieval.floors import FLOORS_KEY, fit_floors
from sts.runner.finishing import TEST, TRAIN, finished_model
from sts.runner.spec import RunSpec
from sts.validation import check_choice, check_integer, check_text
from sts.workbench.building import RECIPES, SAMPLE
from sts.workbench.building.card import write_card
from sts.workbench.building.duration import announce_duration
from sts.workbench.building.gain import Trial, encoder_cosines, model_scores

log = logging.getLogger(__name__)

_FEWEST_TRAINING_PAIRS = 100
_FEWEST_SAMPLED = 30


def build(
    encoder: str | Path,
    output: str | Path | None = None,
    *,
    recipe: str = RECIPES[0],
    prompt: str | None = None,
    prompt_name: str | None = None,
    pooling: str | None = None,
    dimensions: int | None = None,
    train_size: int | None = None,
    sample: int = SAMPLE,
    workers: int = -1,
) -> Model:
    """Make a model on the scale of 0 to 5 from any sentence encoder.

    The encoder's features join those of a ready model, whose learner is then fitted to SemEval
    2012-2015. It first logs how long that will take. Features are cached as they are computed, so a
    build that was interrupted goes on from there.

    Args:
        encoder: A Hugging Face name, a folder, or `endpoint:MODEL` within `sts.on_endpoint`. Other
            settings of its feature group may follow, as in `NAME revision=v2`.
        output: A folder in which to save the model, with its card as `card.md`.
        recipe: The ready model whose features and learner to use: `fast`, or `instant` or `basic`,
            which run no other transformer.
        prompt: What goes before each text, such as `query: `.
        prompt_name: The name of one of the encoder's own prompts, to use in place of `prompt`.
        pooling: How token vectors become one, such as `mean`, if not in the encoder's own way.
        dimensions: How many leading entries of each vector to keep.
        train_size: Learn from a sample of so many pairs, which is sooner done.
        sample: How many pairs of each other corpus the card is measured on; 0 leaves them out.
        workers: The number of processes; -1 is as many as pay off.

    Returns:
        The model. `training["card"]` is its card in Markdown, and `training["gains"]` has the
        card's figures.

    Raises:
        StsError: If the encoder, a setting or the folder will not do, or the data cannot be had.
    """
    check_choice("recipe", recipe, RECIPES)
    if train_size is not None:
        check_integer("train_size", train_size, low=_FEWEST_TRAINING_PAIRS)
    if sample != 0:
        check_integer("sample, unless 0,", sample, low=_FEWEST_SAMPLED)
    if folder := None if output is None else Path(output).expanduser():
        check_destination(folder)
    given = {"prompt": prompt, "prompt_name": prompt_name, "pooling": pooling}
    group = _encoder(encoder, folder, given | {"dimensions": dimensions})
    spec = _spec(group, recipe, train_size, workers)
    ready, trial = load(recipe), Trial.of(spec, sample)

    announce_duration(spec, trial.pairs)
    model = finished_model(spec)

    log.info("Measuring the gain.")
    scores, cosines = model_scores(model, trial.pairs, spec), encoder_cosines(trial.pairs, spec)
    gains = trial.gains(scores, cosines, model_scores(ready, trial.pairs, spec))
    floors = fit_floors(scores, cosines, model.scale)
    model = replace(model, training=model.training | {FLOORS_KEY: floors, "gains": gains})
    card = write_card(model, _title(group), trial.share_inside(model, scores), sample)
    model = replace(model, training=model.training | {CARD_KEY: card})
    if folder:
        model.save(folder)
    return model


def _encoder(reference: str | Path, output: Path | None, given: dict[str, Any]) -> Encoder:
    """Return the prepared group of the encoder that the user names."""
    text = str(reference) if isinstance(reference, Path) else check_text("encoder", reference)
    name, settings = split_settings(text)
    given = {key: value for key, value in given.items() if value is not None}
    if twice := settings.keys() & given.keys():
        raise ConfigError(f"The encoder's {min(twice)} is given twice.")
    if folder := ModelFiles(name).folder:
        if output and output.resolve().is_relative_to(folder.resolve()):
            raise ConfigError(f"Cannot save the model in {output}, which is part of the encoder.")
        name = str(folder.absolute())  # So that the model works from any directory.
    group = find_encoder(name, **settings, **given)
    group.prepare()
    return group


def _spec(encoder: Encoder, recipe: str, train_size: int | None, workers: int) -> RunSpec:
    """Return the run of a ready model's recipe, with the encoder's groups beside its own."""
    data = {"train": f"[{','.join(TRAIN)}]", "test": f"[{','.join(TEST)}]"}
    data |= {"train_size": str(train_size or "null"), "predict_unscored": "false"}
    overrides = [f"experiment={recipe}", "name=build", "evaluate=test", f"workers={workers}"]
    spec = load_spec([*overrides, "data=file", *(f"data.{k}={v}" for k, v in data.items())])
    # The first encoder finds a model's candidates. The first alignment serves explanations and
    # coverage, whose limits were set on the recipe's own.
    groups = {"encoder": encoder, **spec.features.groups, **_alignment(encoder)}
    added = {name: _config(own) for name, own in groups.items() if name not in spec.features.groups}
    config = {
        **spec.config,
        "features": spec.config["features"] | {"groups": list(groups)},
        "group": spec.config["group"] | added,
        "start": recipe,
        "start_edition": spec.config["choices"]["edition"],
    }
    return replace(spec, features=replace(spec.features, groups=groups), config=config)


def _alignment(encoder: Encoder) -> dict[str, FeatureGroup]:
    """Return a group that matches words by the encoder's token vectors, if it has any."""
    if not isinstance(encoder, Embedding):
        return {}
    group = SoftAlignment(**{key: getattr(encoder, key) for key in SoftAlignment().get_params()})
    return {"encoder_alignment": group} if group.has_token_vectors() else {}


def _config(group: FeatureGroup) -> dict[str, Any]:
    return {"_target_": dotted_name(stored_name(type(group))), **stored_settings(group)}


def _title(encoder: Encoder) -> str:
    """Return the encoder's name with the settings that the user gave it."""
    usual = type(encoder)(model=encoder.model, name=encoder.name).get_params()
    settings = without_folders(encoder.get_params())
    own = (f"{k}={v!r}" for k, v in settings.items() if k != "model" and v != usual[k])
    return " ".join([settings["model"], *own])
