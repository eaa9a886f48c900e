"""A model's folder holds a JSON manifest and a file of arrays. Loading runs none of its content."""

import hashlib
import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path, PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sts.arrays import State
from sts.errors import FormatError, StsError
from sts.features.cascade import Cascade
from sts.features.feature_set import FeatureSet
from sts.features.group import FeatureGroup, stored_settings
from sts.features.topic import Topic
from sts.kinds import find_class, stored_name
from sts.migrations.models import upgrade_model
from sts.model import MANIFEST, READY_FOLDER
from sts.storage.atomic import atomic_folder, check_replaceable, read_stored
from sts.storage.digests import file_sha256, json_sha256
from sts.storage.manifests import read_sealed, write_sealed
from sts.text.frozen.respelling import RESPELLING
from sts.text.sentence import ANALYSIS_VERSION
from sts.version import __version__

FORMAT_VERSION = 3
_ARRAYS = "arrays.npz"
# A built model's card is a part of its `training`, and is also written beside it for people.
CARD_KEY, CARD = "card", "card.md"
_ARRAY_MARK = "$array"


def check_destination(folder: Path) -> None:
    """Refuse a folder that holds anything but an earlier model, since saving replaces it."""
    manifest = read_stored(folder / MANIFEST)
    has_card = f'"{CARD_KEY}":'.encode() in (manifest or b"")
    check_replaceable(folder, "a model", {MANIFEST, _ARRAYS, *([CARD] if has_card else [])})
    foreign = manifest is not None and b'"arrays_sha256"' not in manifest
    if foreign and not (folder / _ARRAYS).exists():
        raise StsError(f"Cannot save a model in {folder}: its {MANIFEST} is not a model's.")


@contextmanager
def staged_state(state: State, folder: Path) -> Iterator[None]:
    """Write a model's state now, and put it in place if the block ends without an error."""
    check_destination(folder)
    arrays: dict[str, NDArray[Any]] = {}
    manifest = {"format_version": FORMAT_VERSION, "sts_version": __version__} | _pack(state, arrays)
    with atomic_folder(folder.resolve()) as staging:
        np.savez_compressed(staging / _ARRAYS, allow_pickle=False, **arrays)
        manifest["arrays_sha256"] = file_sha256(staging / _ARRAYS)
        write_sealed(staging / MANIFEST, manifest)
        if card := state["training"].get(CARD_KEY):
            (staging / CARD).write_text(card, encoding="utf-8")
        yield


def state_checksum(state: State) -> str:
    """Return a checksum of a model's state, which is the same wherever it is stored."""
    arrays: dict[str, NDArray[Any]] = {}
    manifest = _pack(state, arrays)
    return json_sha256(
        [manifest, [hashlib.sha256(a.tobytes()).hexdigest() for a in arrays.values()]]
    )


def read_state(folder: Path) -> State:
    """Return the state in a model's folder in the present format, if both files are intact."""
    manifest = read_sealed(folder / MANIFEST, "model", FORMAT_VERSION)
    # An edition that learned nothing anew names the earlier one whose arrays it has.
    owner = manifest.get("arrays_of")
    arrays_file = (READY_FOLDER / owner if owner else folder) / _ARRAYS
    packed = read_stored(arrays_file) or b""
    if hashlib.sha256(packed).hexdigest() != manifest["arrays_sha256"]:
        if read_sealed(folder / MANIFEST, "model", FORMAT_VERSION) != manifest:
            return read_state(folder)  # Another model was saved over it between the two files.
        raise FormatError(f"{arrays_file} is missing or damaged. Copy the model folder again.")
    with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
        return upgrade_model(_unpack(manifest, arrays))


def export_features(features: FeatureSet) -> State:
    """Return a model's fitted feature groups, with the versions of all that they depend on."""
    return {
        "analysis_version": ANALYSIS_VERSION,
        "groups": [
            {
                "name": name,
                "kind": stored_name(type(group)),
                "version": group.version,
                "parameters": stored_settings(group, deep=False),
                "state": group.export_state(),
            }
            for name, group in features.groups.items()
        ],
        "dropped_columns": sorted(features.dropped_columns),
        "layers": features.layers,
        "passage_length": features.passage_length,
        # Only where they are set, so that earlier models keep their checksums.
        **({"topic": asdict(features.topic)} if features.topic else {}),
        **({"cascade": asdict(features.cascade)} if features.cascade else {}),
        "columns": features.columns,
        "resources": features.resources(),
    }


def restore_features(state: State, folder: Path) -> FeatureSet:
    """Return the feature groups of the model in `folder`, unless they would give other values."""
    if state["analysis_version"] != ANALYSIS_VERSION:
        raise FormatError(f"The model in {folder} analyses text as another release of sts does.")
    groups = {entry["name"]: _restore_group(entry, folder) for entry in state["groups"]}
    for group in groups.values():
        group.restore_resources(state["resources"])
    dropped, respell = frozenset(state["dropped_columns"]), RESPELLING in state["resources"]
    features = FeatureSet(
        groups,
        dropped,
        state["layers"],
        respell=respell,
        passage_length=state["passage_length"],
        topic=Topic(**state["topic"]) if "topic" in state else None,
        cascade=Cascade(**state["cascade"]) if "cascade" in state else None,
    )
    current = features.resources()
    if changed := [name for name, old in state["resources"].items() if current.get(name) != old]:
        raise FormatError(
            f"The model in {folder} was trained with another version of {', '.join(changed)}, "
            "and would give other scores with this one."
        )
    return features


def without_folders(value: Any) -> Any:
    """Shorten each absolute path in nested settings to its file name, as models are shared."""
    if isinstance(value, str):
        return PurePath(value).name if PurePath(value).is_absolute() else value
    if isinstance(value, Mapping):
        shortened = {without_folders(key): item for key, item in value.items()}
        if len(shortened) < len(value):  # Two folders hold files of one name.
            numbered = enumerate(value.items(), start=1)
            shortened = {f"{without_folders(key)} #{n}": item for n, (key, item) in numbered}
        return {key: without_folders(item) for key, item in shortened.items()}
    if isinstance(value, list | tuple):
        return [without_folders(item) for item in value]
    return value


def _restore_group(entry: State, folder: Path) -> FeatureGroup:
    cls = find_class(entry["kind"], FeatureGroup, f"The model in {folder}")
    if cls.version != entry["version"]:
        raise FormatError(
            f"The model in {folder} needs version {entry['version']} of the feature group "
            f"{entry['name']}, and the installed one is version {cls.version}."
        )
    group = cls(**entry["parameters"])
    group.restore_state(entry["state"])
    return group


def _pack(value: Any, arrays: dict[str, NDArray[Any]]) -> Any:
    """Return `value` as JSON, with each array moved into `arrays` and a reference in its place."""
    if isinstance(value, np.ndarray):
        name = f"array_{len(arrays)}"
        arrays[name] = value
        return {_ARRAY_MARK: name}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Mapping):
        return {key: _pack(item, arrays) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_pack(item, arrays) for item in value]
    return value


def _unpack(value: Any, arrays: Mapping[str, NDArray[Any]]) -> Any:
    if isinstance(value, dict):
        if set(value) == {_ARRAY_MARK}:
            return arrays[value[_ARRAY_MARK]]
        return {key: _unpack(item, arrays) for key, item in value.items()}
    if isinstance(value, list):
        return [_unpack(item, arrays) for item in value]
    return value
