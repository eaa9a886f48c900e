"""Says why two texts get their score and their verdict."""

from sts.model.explanation.result import Explanation

__all__ = ["Explanation"]
