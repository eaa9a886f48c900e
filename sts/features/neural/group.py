"""Holds what the groups that run a pretrained model share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sts.encoders.files import ModelFiles
from sts.encoders.published import known_training_data
from sts.encoders.transformer import BACKENDS, ModelChoice
from sts.features.group import FeatureGroup
from sts.validation import check_choice, check_text, invalid

# As in extraction, so that a direct call with many pairs needs no more memory.
PAIRS_AT_ONCE = 500


@dataclass(eq=False, repr=False)
class NeuralGroup(FeatureGroup):
    """Computes its columns with a pretrained model.

    Args:
        model: A Hugging Face name or a local folder.
        name: The start of each column's name.
        revision: A commit, tag or branch. Without one, it is the commit that sts pins, or else the
            one that was the newest at first use. A saved model keeps the commit it was trained on.
        backend: onnx, torch, or auto for ONNX where the model has an export.
        onnx_file: Another export to use, such as a quantised one.
        training_data: The labelled sets that the model has seen, such as `stsb/train`.
    """

    uses_threads = True
    _cache_version = 1  # Before it, some tokenisers read "[SEP]" in a text as the special token.

    model: str
    name: str
    revision: str | None = None
    backend: str = "auto"
    onnx_file: str | None = None
    training_data: Sequence[str] | None = None

    def check_settings(self) -> None:
        group = type(self).__name__
        check_text(f"{group}.model", self.model)
        if not re.fullmatch(r"[a-z][a-z0-9_]*", check_text(f"{group}.name", self.name)):
            raise invalid(f"{group}.name", self.name, "in snake_case")
        if self.revision is not None:
            check_text(f"{group}.revision", self.revision)
        check_choice(f"{group}.backend", self.backend, BACKENDS)
        if self.onnx_file is not None:
            check_text(f"{group}.onnx_file", self.onnx_file)
            if self.backend == "torch":
                raise invalid(f"{group}.onnx_file", self.onnx_file, "null with the torch backend")
        sets = self.training_data or ()
        is_list = isinstance(sets, Sequence) and not isinstance(sets, str)
        if not is_list or not all(isinstance(each, str) for each in sets):
            raise invalid(f"{group}.training_data", sets, "a list of data sets")

    def resources(self) -> dict[str, str]:
        return {self._resource_name(): self.choice().files.identity()}

    def restore_resources(self, recorded: dict[str, str]) -> None:
        self._recorded = recorded

    def trained_on(self) -> tuple[str, ...]:
        self.check_settings()
        known = known_training_data(self.model)
        return tuple(dict.fromkeys([*known, *(self.training_data or ())]))

    def choice(self) -> ModelChoice:
        """Return the model that the settings name, once they are checked."""
        self.check_settings()
        files = ModelFiles(self.model, self.revision)
        if identity := getattr(self, "_recorded", {}).get(self._resource_name()):
            files = files.as_recorded(identity)
        return ModelChoice(files, self.backend, self.onnx_file)

    def _resource_name(self) -> str:
        return f"{self.model}@{self.revision}" if self.revision else self.model
