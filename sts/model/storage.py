"""A model's folder: a JSON manifest and a file of arrays. Loading runs none of its content."""

import hashlib
import io
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sts.data.pairs import Scale
from sts.errors import FormatError, StsError
from sts.features.feature_set import FeatureSet
from sts.features.group import FeatureGroup
from sts.kinds import find_class, stored_name, with_dotted_names, with_kinds
from sts.learners.state import export_learner, restore_learner
from sts.model.model import Model
from sts.storage.atomic import as_json, atomic_folder
from sts.storage.digests import file_sha256, json_sha256
from sts.storage.manifests import read_manifest
from sts.text.sentence import ANALYSIS_VERSION
from sts.version import __version__

_ARRAY_MARK = "$array"


def pack(value: Any, arrays: dict[str, NDArray[Any]]) -> Any:
    """`value` as JSON, with each array moved into `arrays` and a reference left in its place."""
    if isinstance(value, np.ndarray):
        name = f"array_{len(arrays)}"
        arrays[name] = value
        return {_ARRAY_MARK: name}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Mapping):
        return {key: pack(item, arrays) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [pack(item, arrays) for item in value]
    return value


def unpack(value: Any, arrays: Mapping[str, NDArray[Any]]) -> Any:
    if isinstance(value, dict):
        if set(value) == {_ARRAY_MARK}:
            return arrays[value[_ARRAY_MARK]]
        return {key: unpack(item, arrays) for key, item in value.items()}
    if isinstance(value, list):
        return [unpack(item, arrays) for item in value]
    return value


def without_folders(value: Any) -> Any:
    """Settings with each absolute path cut to its last part, as a model travels to other people."""
    if isinstance(value, str):
        return PurePath(value).name if PurePath(value).is_absolute() else value
    if isinstance(value, Mapping):
        shortened = {without_folders(key): item for key, item in value.items()}
        if len(shortened) < len(value):  # Files of one name in two folders.
            numbered = enumerate(value.items(), start=1)
            shortened = {f"{without_folders(key)} #{n}": item for n, (key, item) in numbered}
        return {key: without_folders(item) for key, item in shortened.items()}
    if isinstance(value, list | tuple):
        return [without_folders(item) for item in value]
    return value


FORMAT_VERSION = 2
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
        "training": with_kinds(model.training),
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
        training=with_dotted_names(content["training"]),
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
        "kind": stored_name(type(group)),
        "version": group.version,
        "parameters": group.get_params(deep=False),
        "state": group.export_state(),
    }


def _restore(entry: dict[str, Any], folder: Path) -> FeatureGroup:
    name = entry.get("kind") or entry["class"]  # Format 1 has the latter.
    cls = find_class(name, FeatureGroup, f"The model in {folder}")
    if cls.version != entry["version"]:
        raise FormatError(
            f"The model in {folder} needs version {entry['version']} of the feature group "
            f"{entry['name']}, and the installed one is version {cls.version}."
        )
    group = cls(**entry["parameters"])
    group.restore_state(entry["state"])
    return group
