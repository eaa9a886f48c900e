"""A model's folder: a JSON manifest and a file of arrays. Loading runs none of its content."""

import hashlib
import importlib
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sts.data.pairs import Scale
from sts.features.feature_set import FeatureSet
from sts.features.group import FeatureGroup
from sts.learners.state import export_learner, restore_learner
from sts.model.model import Model
from sts.model.packing import pack, unpack
from sts.support.digests import file_sha256, json_sha256
from sts.support.errors import ConfigError, FormatError, StsError
from sts.support.files import as_json, atomic_folder
from sts.support.formats import read_manifest
from sts.support.settings import plugin_modules
from sts.support.version import __version__
from sts.text.sentence import ANALYSIS_VERSION

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_ARRAYS = "arrays.npz"


def check_destination(folder: Path) -> None:
    """Saving replaces the folder, so it must hold nothing but, at most, an earlier model."""
    if folder.exists() and not folder.is_dir():
        raise StsError(f"Cannot save a model as {folder}: it is a file.")
    if others := sorted({path.name for path in folder.glob("*")} - {MANIFEST, _ARRAYS}):
        raise StsError(
            f"Cannot save a model in {folder}: it holds other files, such as {others[0]}."
        )
    manifest = folder / MANIFEST
    if manifest.exists() and not (folder / _ARRAYS).exists() and not _is_ours(manifest):
        raise StsError(f"Cannot save a model in {folder}: its {MANIFEST} is not a model's.")
    if folder.resolve() == Path.cwd():
        raise StsError("Cannot save a model as the working directory. Name a folder within it.")
    above = next(parent for parent in folder.resolve().parents if parent.exists())
    for place in (above, folder) if folder.exists() else (above,):
        if not place.is_dir() or not os.access(place, os.W_OK | os.X_OK):
            raise StsError(f"Cannot save a model in {folder}: {place} is not a writable folder.")


def _is_ours(manifest: Path) -> bool:
    return b'"arrays_sha256"' in manifest.read_bytes()


def save_model(model: Model, folder: Path) -> None:
    with staged_model(model, folder):
        pass


@contextmanager
def staged_model(model: Model, folder: Path) -> Iterator[None]:
    """Write the model now, and put it in place if the block ends without an error."""
    check_destination(folder)
    content = {
        "format_version": FORMAT_VERSION,
        "sts_version": __version__,
        "scale": model.scale,
        "threshold": model.threshold,
        "max_characters": model.max_characters,
        "analysis_version": ANALYSIS_VERSION,
        "groups": [_describe(name, group) for name, group in model.features.groups.items()],
        "dropped_columns": sorted(model.features.dropped_columns),
        "layers": model.features.layers,
        "columns": model.features.columns,
        "resources": model.features.resources(),
        "training": model.training,
        "background": model.background,
        "residuals": model.residuals,
        "learner": export_learner(model.learner),
    }
    arrays: dict[str, NDArray[Any]] = {}
    manifest = pack(content, arrays)
    with atomic_folder(folder.resolve()) as staging:
        np.savez_compressed(staging / _ARRAYS, allow_pickle=False, **arrays)
        manifest["arrays_sha256"] = file_sha256(staging / _ARRAYS)
        (staging / MANIFEST).write_bytes(as_json(manifest | {"sha256": json_sha256(manifest)}))
        yield


def load_model(folder: Path) -> Model:
    content = _read(folder)
    for module_name in plugin_modules():
        try:
            importlib.import_module(module_name)
        except ImportError as error:
            raise ConfigError(f"STS_PLUGINS lists {module_name}: {error}.") from error
    if content["analysis_version"] != ANALYSIS_VERSION:
        raise FormatError(f"The model in {folder} analyses text as another release of sts does.")
    groups = {entry["name"]: _restore(entry, folder) for entry in content["groups"]}
    features = FeatureSet(groups, frozenset(content["dropped_columns"]), content["layers"])
    current = features.resources()
    if changed := [name for name, old in content["resources"].items() if current.get(name) != old]:
        raise FormatError(
            f"The model in {folder} was trained with another version of {', '.join(changed)}, "
            "and would give other scores with this one."
        )
    return Model(
        features=features,
        learner=restore_learner(content["learner"]),
        scale=Scale(*content["scale"]),
        threshold=content["threshold"],
        max_characters=content["max_characters"],
        training=content["training"],
        background=content["background"],
        residuals=content["residuals"],
    )


def _read(folder: Path) -> Any:
    manifest = read_manifest(folder / MANIFEST, "model", FORMAT_VERSION)
    checksum = manifest.pop("sha256", None)
    if checksum != json_sha256(manifest):
        raise FormatError(f"{folder / MANIFEST} is damaged or was edited: its checksum is wrong.")
    arrays_file = folder / _ARRAYS
    packed = arrays_file.read_bytes() if arrays_file.is_file() else b""
    if hashlib.sha256(packed).hexdigest() != manifest["arrays_sha256"]:
        if read_manifest(folder / MANIFEST, "model", FORMAT_VERSION).get("sha256") != checksum:
            return _read(folder)  # Another model was saved over it between the two files.
        raise FormatError(f"{arrays_file} is missing or damaged. Copy the model folder again.")
    with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
        return unpack(manifest, arrays)


def _describe(name: str, group: FeatureGroup) -> dict[str, Any]:
    return {
        "name": name,
        "class": f"{type(group).__module__}.{type(group).__name__}",
        "version": group.version,
        "parameters": group.get_params(deep=False),
        "state": group.export_state(),
    }


def _restore(entry: dict[str, Any], folder: Path) -> FeatureGroup:
    module_name, _, class_name = entry["class"].rpartition(".")
    # Importing runs code, so a manifest gets no module but ours and those the user has imported.
    if not module_name.startswith("sts.features.") and module_name not in sys.modules:
        raise FormatError(
            f"The model in {folder} uses the feature group {entry['class']}, which is not part of "
            f"sts. If you trust it, import {module_name} before loading the model, or list it in "
            "the environment variable STS_PLUGINS."
        )
    try:
        kind = getattr(importlib.import_module(module_name), class_name)
    except (ImportError, AttributeError):
        kind = None
    if not (isinstance(kind, type) and issubclass(kind, FeatureGroup)):
        raise FormatError(f"The model in {folder} uses an unknown feature group, {entry['class']}.")
    if kind.version != entry["version"]:
        raise FormatError(
            f"The model in {folder} needs version {entry['version']} of the feature group "
            f"{entry['name']}, and the installed one is version {kind.version}."
        )
    group = kind(**entry["parameters"])
    group.restore_state(entry["state"])
    return group
