"""What the groups that run a pretrained model share."""

import re
from collections.abc import Sequence

from sts.encoders.files import ModelFiles
from sts.encoders.published import known_training_data
from sts.encoders.transformer import BACKENDS, ModelChoice
from sts.errors import ConfigError
from sts.features.group import FeatureGroup
from sts.validation import (
    check_choice,
)

# As in extraction, so that a direct call with many pairs needs no more memory.
PAIRS_AT_ONCE = 500


class NeuralGroup(FeatureGroup):
    """`model` is a Hugging Face name or a local folder, and `name` starts each column's name.

    `revision` is a commit, tag or branch; without one, the commit that sts pins, or else the one
    that was the newest at first use. `backend` is onnx, torch, or auto for ONNX where the model has
    an export. `onnx_file` chooses another export, such as a quantised one. `training_data` names
    the labelled sets that the model has seen, such as `stsb/train`.
    """

    uses_threads = True

    def __init__(
        self,
        model: str,
        name: str,
        revision: str | None,
        backend: str,
        onnx_file: str | None,
        training_data: Sequence[str] | None,
    ) -> None:
        self.model = model
        self.name = name
        self.revision = revision
        self.backend = backend
        self.onnx_file = onnx_file
        self.training_data = training_data

    def resources(self) -> dict[str, str]:
        key = f"{self.model}@{self.revision}" if self.revision else self.model
        return {key: self.choice().files.identity()}

    def trained_on(self) -> tuple[str, ...]:
        known = known_training_data(self.choice().files.model)
        return tuple(dict.fromkeys([*known, *(self.training_data or ())]))

    def choice(self) -> ModelChoice:
        """The model that the arguments name, once they are checked."""
        group = type(self).__name__
        optional = {"revision": self.revision, "onnx_file": self.onnx_file}
        given = {key: value for key, value in optional.items() if value is not None}
        for key, value in {"model": self.model, "name": self.name, **given}.items():
            if not isinstance(value, str) or not value:
                raise ConfigError(f"{group}.{key} must be a text, not {value!r}")
        if not re.fullmatch(r"[a-z][a-z0-9_]*", self.name):
            raise ConfigError(f"{group}.name must be in snake_case, not {self.name!r}")
        check_choice(f"{group}.backend", self.backend, BACKENDS)
        if self.onnx_file and self.backend == "torch":
            raise ConfigError(f"{group}.onnx_file cannot be used with the torch backend")
        data = self.training_data or ()
        listed = isinstance(data, Sequence) and not isinstance(data, str)
        if not listed or not all(isinstance(reference, str) for reference in data):
            raise ConfigError(f"{group}.training_data must be a list of data sets, not {data!r}")
        return ModelChoice(ModelFiles(self.model, self.revision), self.backend, self.onnx_file)
