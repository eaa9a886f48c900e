"""Loads a logged model for MLflow. Stored models name this module, so it cannot move."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.exceptions import MlflowException

from sts.errors import ConfigError, DataError
from sts.model.model import Model, load_model


@dataclass(frozen=True)
class _PairScorer:
    model: Model

    def predict(
        self, model_input: pd.DataFrame, params: Mapping[str, Any] | None = None
    ) -> pd.DataFrame:
        try:
            pairs = zip(_texts(model_input, "text_a"), _texts(model_input, "text_b"), strict=True)
            scores = self.model.predict(pairs)
            columns = {"similarity": scores}
            if level := (params or {}).get("interval"):
                low, high = self.model.interval(scores, level)
                columns |= {"similarity_low": low, "similarity_high": high}
        except (ConfigError, DataError) as error:
            # The server passes on the message of no other kind of error.
            raise MlflowException.invalid_parameter_value(str(error)) from error
        return pd.DataFrame(columns, index=model_input.index)


def _texts(frame: pd.DataFrame, column: str) -> list[str]:
    if (missing := frame[column].isna().to_numpy()).any():
        raise DataError(
            f"Pair {missing.argmax() + 1} has no {column}. In CSV, pandas takes a blank and texts "
            "such as NA for missing values: send those as JSON."
        )
    return frame[column].tolist()


def _load_pyfunc(data_path: str) -> _PairScorer:
    return _PairScorer(load_model(Path(data_path)))
