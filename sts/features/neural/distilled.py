"""Scores a pair from MiniLM's token vectors, with a small network that a cross-encoder taught."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from sts.arrays import Floats
from sts.encoders.network import Encoded, missing_layers
from sts.encoders.published import MINILM, TEACHER_DATA, shipped_checksum, shipped_file
from sts.features.neural.embedding import SentenceEncoderGroup
from sts.validation import check_text, invalid


@dataclass(eq=False, repr=False)
class Distilled(SentenceEncoderGroup):
    """Gives a student's score, from about 0 to 1, for little more than the encoder costs.

    The student aligns and compares the two texts' tokens. It has learned from a tuned
    cross-encoder's scores of unlabelled pairs. The first arguments are those of
    `SentenceEncoderGroup`.

    Args:
        student: The name of the shipped student.
    """

    source = "Hinton et al. 2015, Parikh et al. 2016"

    student: str = "student@1"

    def columns(self) -> Sequence[str]:
        return [f"{self.name}_distilled"]

    def check_settings(self) -> None:
        super().check_settings()
        shipped_file(f"{check_text('Distilled.student', self.student)}.onnx")
        if self.model != MINILM:
            raise invalid("Distilled.model", self.model, f"{MINILM}, on which its student learned")

    def prepare(self) -> None:
        super().prepare()
        _session(self.student)

    def resources(self) -> dict[str, str]:
        return super().resources() | {self.student: shipped_checksum(f"{self.student}.onnx")}

    def trained_on(self) -> tuple[str, ...]:
        return (*super().trained_on(), TEACHER_DATA)

    def compare(self, texts: tuple[str, str], first: Encoded, second: Encoded) -> Sequence[float]:
        feed = {"first": self._layers(first), "second": self._layers(second)}
        return _session(self.student).run(None, feed)[0].tolist()

    def _layers(self, text: Encoded) -> Floats:
        if text.middle is None:
            raise missing_layers(self.model)
        return np.hstack([text.last, text.middle])[None]


@cache
def _session(student: str) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    graph = shipped_file(f"{student}.onnx")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
