"""Feature values on disk, keyed by the pair and by everything that decides a group's values."""

from collections.abc import Sequence

import numpy as np

from sts.features.group import FeatureGroup
from sts.kinds import stored_name
from sts.support.arrays import Floats
from sts.support.digests import json_sha256
from sts.support.settings import cache_dir
from sts.support.store import BlobStore
from sts.text.parsing import parser_resources
from sts.text.sentence import ANALYSIS_VERSION

_STORED_TYPE = "<f8"


def group_resources(group: FeatureGroup) -> dict[str, str]:
    """The checksums of the group's own resources, and of the parser if it needs one."""
    return group.resources() | (parser_resources() if group.needs_parse else {})


class FeatureCache:
    def __init__(self, group: FeatureGroup) -> None:
        kind = stored_name(type(group))
        identity = {
            "kind": kind,
            "version": [ANALYSIS_VERSION, group.version],
            "parameters": group.get_params(),
            "columns": list(group.columns()),
            "resources": group_resources(group),
        }
        name = f"{kind.rpartition('.')[2]}-{json_sha256(identity)[:24]}.sqlite"
        self._store = BlobStore(cache_dir() / "features" / name)
        self._width = len(group.columns())

    def read(self, keys: Sequence[bytes]) -> Floats:
        """A row for each key; NaN, which no feature can be, where nothing is stored."""
        stored = self._store.get(keys)
        absent = np.full(self._width, np.nan, dtype=_STORED_TYPE).tobytes()
        packed = bytearray().join(stored.get(key, absent) for key in keys)
        return np.frombuffer(packed, dtype=_STORED_TYPE).reshape(len(keys), self._width)

    def write(self, keys: Sequence[bytes], values: Floats) -> None:
        rows = values.astype(_STORED_TYPE)
        self._store.put({key: row.tobytes() for key, row in zip(keys, rows, strict=True)})
