"""What a run found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from sts.data.pairs import Scale
from sts.evaluation.metrics import Metrics
from sts.model.model import Model


@dataclass(frozen=True)
class SetSummary:
    name: str
    """As in the run's metrics and tables."""
    source: str
    checksum: str
    scale: Scale
    pairs: int
    scored_pairs: int
    semeval_output: str | None = None
    model: str | None = None
    """For a test set, the key in `RunRecord.models` of the model that scored it."""
    overlap: int | None = None
    """For a test set, how many of its scored pairs that model also saw in training."""

    @property
    def is_sample(self) -> bool:
        """Whether it is a set of the built-in sample."""
        return self.source.partition("/")[0] in ("sample", "sample-train")


@dataclass(frozen=True, eq=False, kw_only=True)
class RunRecord:
    name: str
    config: Mapping[str, Any]
    code_version: str
    resources: Mapping[str, str]
    published: str | None
    train_sets: tuple[SetSummary, ...]
    test_sets: tuple[SetSummary, ...]
    leaks: dict[str, int] = field(default_factory=dict)
    """By source, how many pairs of an evaluated set a pretrained model was trained on."""
    metrics: Metrics
    column_groups: Mapping[str, str]
    """The group of each feature column, in the table's order."""
    predictions: pd.DataFrame | None
    """The test pairs: dataset, row, gold, prediction, text_a, text_b. None under `evaluate=cv`."""
    test_features: pd.DataFrame | None
    """The feature columns, row for row with `predictions`."""
    out_of_fold: pd.DataFrame | None
    """As `predictions`, for the training pairs, if the run cross-validated. Under `per_set` the
    pooled model's rows follow the other models', with `pooled.` before the set's name."""
    models: Mapping[str, Model]
    """`pooled` learned from all training pairs; under `per_set` the others have a set's name."""
