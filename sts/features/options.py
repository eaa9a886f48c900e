"""Settings that several groups share, and checks of their values."""

from collections.abc import Collection, Sequence

from sts.support.errors import ConfigError
from sts.text.sentence import Sentence


def terms(sentence: Sentence, stem: bool, keep_stop_words: bool) -> tuple[str, ...]:
    """The words that the two settings ask for. A text of stop words alone keeps them."""
    if keep_stop_words or not sentence.content_words:
        return sentence.stems if stem else sentence.words
    return sentence.content_stems if stem else sentence.content_words


def require_flags(group: str, **flags: object) -> None:
    for name, value in flags.items():
        if not isinstance(value, bool):
            raise ConfigError(f"{group}.{name} must be true or false, not {value!r}")


def require_number(name: str, value: object, low: float, high: float) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise ConfigError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")


def require_integer(name: str, value: object, low: int, high: int) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or not low <= value <= high:
        raise ConfigError(f"{name} must be a whole number from {low} to {high}, not {value!r}")


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ConfigError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def require_list(name: str, values: object) -> None:
    """A list with something in it, and nothing twice."""
    if isinstance(values, str) or not isinstance(values, Sequence) or not values:
        raise ConfigError(f"{name} must be a list of one value or more, not {values!r}")
    if len(set(map(repr, values))) < len(values):
        raise ConfigError(f"{name} holds a value twice: {values!r}")
