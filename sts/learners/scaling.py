"""This module scales columns, in a form that can be stored as two arrays."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sts.arrays import Floats


@dataclass(frozen=True)
class Scaling:
    """A scaling shifts and stretches each column. A constant column is only shifted to zero."""

    offset: Floats
    span: Floats

    @classmethod
    def minmax(cls, values: Floats) -> Self:
        return cls._of(values.min(axis=0), np.ptp(values, axis=0))

    @classmethod
    def standard(cls, values: Floats) -> Self:
        return cls._of(values.mean(axis=0), values.std(axis=0))

    @classmethod
    def _of(cls, offset: Floats, span: Floats) -> Self:
        # Stretching a span that is only round-off would turn it into a signal.
        varies = span > 16 * np.finfo(span.dtype).eps * np.abs(offset)
        return cls(
            np.atleast_1d(offset).astype(np.float64),
            np.atleast_1d(np.where(varies, span, 1)).astype(np.float64),
        )

    def apply(self, values: Floats) -> Floats:
        scaled = values - self.offset
        scaled /= self.span
        return scaled

    def invert(self, scaled: Floats) -> Floats:
        return scaled * self.span + self.offset
