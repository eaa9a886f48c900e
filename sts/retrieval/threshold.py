"""The score from which two texts count as the same."""

from sts.errors import ConfigError
from sts.model.model import Model

# On SemEval's scale this is 4: the same but for unimportant details.
_SHARE_OF_SCALE = 0.8


def default_threshold(model: Model) -> float:
    if model.threshold is not None:
        return model.threshold
    low, high = model.scale
    return round(low + _SHARE_OF_SCALE * (high - low), 10)


def check_threshold(model: Model, threshold: float) -> None:
    if not model.scale.low <= threshold <= model.scale.high:
        raise ConfigError(
            f"The threshold {threshold:g} is outside the model's scale, {model.scale}."
        )
