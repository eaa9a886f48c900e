"""Turns the name that a user gives an encoder into the feature group that runs it."""

import json
import re
import shlex
from contextlib import suppress
from inspect import signature
from os.path import isdir
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from sts.encoders.files import ModelFiles
from sts.endpoints.address import served_model
from sts.errors import ConfigError
from sts.features.group import FeatureGroup
from sts.features.neural.embedding import Embedding
from sts.features.served.embedding import EndpointEmbedding

# Its one column is a cosine, and its `sentence_vectors` gives a row of length 1 for each text.
Encoder: TypeAlias = Embedding | EndpointEmbedding
Group = TypeVar("Group", bound=FeatureGroup)

# Hydra's overrides differ: the first of them has an equals sign, or is a deletion such as `~key`.
_WITH_SETTINGS = re.compile(r"(?!~\w)([^=]+?)\s+(\w+=.*)", re.DOTALL)
_NUMBERS = {"dimensions", "max_characters", "lowest", "highest", "max_tokens", "temperature"}


def find_encoder(name: str, **settings: Any) -> Encoder:
    """Return the group of a Hugging Face name, a folder or `endpoint:MODEL`, with settings."""
    if (model := served_model(name)) is not None:
        return configured(EndpointEmbedding, model, **{"name": "encoder"} | settings)
    if is_cross_encoder(name):
        raise ConfigError(
            f"{name} is a cross-encoder, which reads pairs and gives no vector for a text. To "
            f"learn from it, use `sts train --tune-model {name}`."
        )
    return configured(Embedding, name, **{"name": "encoder"} | settings)


def is_cross_encoder(name: str) -> bool:
    """Tell whether the model with this name or folder scores pairs, and has no vectors."""
    files = ModelFiles(name)
    config = files.settings("config.json", required=not files.settings("modules.json"))
    architectures = config.get("architectures") or ()
    return any(each.endswith("ForSequenceClassification") for each in architectures)


def configured(kind: type[Group], model: str, /, **settings: Any) -> Group:
    """Return a group on this model, once its settings are checked."""
    known = [key for key in signature(kind).parameters if key != "model"]
    if unknown := settings.keys() - set(known):
        raise ConfigError(
            f"{model} has no setting {min(unknown)}. Its settings are {', '.join(known)}."
        )
    group = kind(**{"model": model} | settings)
    group.check_settings()
    return group


def split_settings(reference: str) -> tuple[str, dict[str, Any]]:
    """Return the name and the settings in a text such as `NAME prompt='query: '`."""
    parts = _WITH_SETTINGS.fullmatch(reference)
    # Unlike `Path.is_dir`, this takes a text that is too long to be a file's name.
    if not parts or isdir(Path(reference).expanduser()):  # noqa: PTH112
        return reference, {}
    name = parts[1]
    try:
        words = [word.partition("=") for word in shlex.split(parts[2])]
    except ValueError as error:
        raise ConfigError(f"Cannot read the settings of {name}: {error}.") from error
    if loose := [key for key, equals, _ in words if not equals]:
        raise ConfigError(
            f"{loose[0]!r} is no setting of {name}. Quote a value that holds a space, as in "
            "prompt='query: '."
        )
    return name, {key: _value(key, text) for key, _, text in words}


def _value(key: str, text: str) -> Any:
    if key == "training_data":
        return text.split(",") if text else []
    if key in _NUMBERS:
        with suppress(ValueError):  # The group then says what the setting must be.
            return json.loads(text)
    return text
