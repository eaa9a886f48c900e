"""What MLflow calls to load a logged model. Stored models name this module, so it cannot move."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sts.model.model import Model
from sts.model.storage import load_model


@dataclass(frozen=True)
class _PairScorer:
    model: Model

    def predict(self, model_input: pd.DataFrame, params: object = None) -> pd.DataFrame:
        pairs = zip(model_input["text_a"], model_input["text_b"], strict=True)
        return pd.DataFrame({"similarity": self.model.predict(pairs)}, index=model_input.index)


def _load_pyfunc(data_path: str) -> _PairScorer:
    return _PairScorer(load_model(Path(data_path)))
