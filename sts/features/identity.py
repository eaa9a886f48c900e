"""Builds the cache key of a feature group from everything that decides its values.

A built-in group is known by its kind and version, so its code is free to move. A user's own is also
known by a digest of its code.
"""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from sts.features.group import FeatureGroup, group_resources, stemmer_resources, stored_settings
from sts.features.user_code import is_importable, source_digest
from sts.kinds import kind_of, stored_name
from sts.text.sentence import ANALYSIS_VERSION

_FRAMEWORKS = {"sts", "sklearn", "lightgbm"}

# A group that fills its own lookup table changes its digest. This maps the new one to the first.
_earlier_digests: dict[str, str] = {}


def group_identity(group: FeatureGroup) -> dict[str, object]:
    """Return all that decides the group's values but the pairs and what `fit` learned."""
    identity: dict[str, object] = {
        "kind": stored_name(type(group)),
        "version": [ANALYSIS_VERSION, group.version],
        "parameters": stored_settings(group),
        "columns": list(group.columns()),
        "resources": group_resources(group) | stemmer_resources(),
    }
    return identity | ({"code": code} if (code := code_digest(group)) else {})


def code_digest(estimator: Any) -> str | None:
    """Return a digest of a user's group or learner, or None if it holds no code of theirs.

    It covers the settings, the source of the class and of all the user's modules that it imports,
    and the variables that it uses. An installed library counts by its version.
    """
    settings = estimator.get_params()
    parts = [estimator, *(each for each in settings.values() if hasattr(each, "get_params"))]
    own = [cls for part in parts for cls in type(part).__mro__ if _is_users(cls)]
    if not own:
        return None
    # An attribute that overrules one of the class is a setting too.
    public = [name for name in dir(type(estimator)) if not name.startswith("_")]
    overruled = {name: vars(estimator)[name] for name in public if name in vars(estimator)}
    digest = source_digest([type(estimator), settings | overruled], {cls.__module__ for cls in own})
    return _earlier_digests.get(digest, digest)


@contextmanager
def ignoring_own_changes(groups: Iterable[FeatureGroup]) -> Iterator[None]:
    """Keep the groups' digests as they are, even if they change their variables in the block."""
    before = [(group, digest) for group in groups if (digest := code_digest(group))]
    try:
        yield
    finally:
        for group, digest in before:
            _earlier_digests.setdefault(str(code_digest(group)), digest)


def _is_users(cls: type) -> bool:
    package = cls.__module__.partition(".")[0]
    if package == "sts":  # A group that is being written in a checkout has no kind yet.
        return "columns" in vars(cls) and cls is not FeatureGroup and not kind_of(cls)
    return not is_importable(cls) or package not in _FRAMEWORKS | sys.stdlib_module_names
