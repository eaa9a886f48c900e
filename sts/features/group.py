"""Defines the contract that every feature group keeps, and checks its values against it."""

import math
from collections.abc import Mapping, Sequence
from importlib import import_module, metadata
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sts.arrays import Floats, Ints, State
from sts.data.pairs import Pair
from sts.errors import StsError
from sts.estimator import Estimator
from sts.text.parsing import parser_resources
from sts.text.sentence import Sentence, SentencePair, analyse
from sts.validation import check_choice
from sts.wording import counted

# How far outside its range rounding may take a value, in single precision too.
_ROUNDING = 1e-5


class FeatureGroup(Estimator):
    """Turns sentence pairs into named columns.

    Every value is finite, the same when the two sentences swap places, and independent of the
    other pairs in the batch. As in scikit-learn, the constructor only stores its arguments, which
    must be JSON values: they are part of the cache key and of a saved model.

    Attributes:
        version: Raise it when the values change, so that older saved models are refused. The
            cache notices edits of your own code by itself.
        source: Who proposed the measures, as `sts list` shows it.
        value_range: The lowest and the highest value of any column. One outside it is an error.
        needs_parse: Whether `compute` reads `Sentence.tokens`, which are then parsed in batches.
        reads_raw_text: Whether `compute` reads `Sentence.raw`, and so tells apart texts that
            normalise alike.
        uses_threads: Whether `compute` fills all cores by itself, and needs no worker processes.
        learns: Whether `fit` learns from the training pairs. Such a group is refitted in every
            fold, is not cached, and implements `export_state` and `restore_state`.
    """

    version: ClassVar[int] = 1
    source: ClassVar[str] = ""
    value_range: ClassVar[tuple[float, float]] = (-math.inf, math.inf)
    needs_parse: ClassVar[bool] = False
    reads_raw_text: ClassVar[bool] = False
    uses_threads: ClassVar[bool] = False
    learns: ClassVar[bool] = False
    # Raising this discards cached values after a fix, while saved models and studies stay valid.
    _cache_version: ClassVar[int] = 0
    # Settings that were added after a release. While they are None, they are left out of cache keys
    # and saved models, which so stay as that release made them.
    _added_settings: ClassVar[frozenset[str]] = frozenset()
    # `clone` copies an attribute of this name.
    _sklearn_output_config: Mapping[str, str] = {}

    def columns(self) -> Sequence[str]:
        """Return the names of the columns."""
        raise NotImplementedError

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        """Compute the group's values.

        Args:
            pairs: The analysed sentences.

        Returns:
            An array with a row for each pair and a value for each column.
        """
        raise NotImplementedError

    def check_settings(self) -> None:
        """Raise a `ConfigError` if an argument is wrong. This fetches and builds nothing."""

    def prepare(self) -> None:
        """Check the settings, and fetch or build what `compute` needs, before workers start."""
        self.check_settings()

    def resources(self) -> dict[str, str]:
        """Return, by name, the checksum of each file that the values depend on. Load nothing."""
        return {}

    def trained_on(self) -> tuple[str, ...]:
        """Return the labelled sets, such as `stsb/train`, that its pretrained model has seen."""
        return ()

    def precompute(self, pairs: Sequence[Pair]) -> None:
        """Cache the work on these pairs that needs no label, in a group that learns."""

    def curves(self) -> dict[str, Floats]:
        """Return the training curves of `fit` by name, such as the loss, to log in MLflow."""
        return {}

    def export_state(self) -> State:
        """Return what `fit` learned, as JSON values and numeric arrays."""
        return {}

    def restore_state(self, state: State) -> None:
        """Restore the state that `export_state` returned."""

    def restore_resources(self, recorded: dict[str, str]) -> None:
        """Use the versions that a saved model recorded from `resources`, if there is a choice."""

    def fit(self, pairs: Sequence[Pair], gold: Floats | None = None) -> Self:
        """Learn from pairs of texts and their scores, in a group that learns."""
        return self

    def fit_held_out(self, pairs: Sequence[Pair], gold: Floats, fold_groups: Ints) -> Floats | None:
        """Fit, and give the training pairs values that the learner can trust.

        A group may name further arguments. `cache` is the run's setting. `collections` numbers
        each pair's collection or file from 0, and is -1 for a pair that was made by rule.
        `as_written` holds the pairs before `features.respell` changed them.

        Args:
            pairs: The training pairs.
            gold: Their scores.
            fold_groups: A number for each pair. Pairs with one number are held out together.

        Returns:
            Each pair's values from a fit without its fold group, or None if labels play no part.
        """
        self.fit(pairs, gold)
        return None

    def transform(self, pairs: Sequence[Pair]) -> Floats:
        """Prepare the group and compute its values, without the cache.

        Args:
            pairs: Pairs of texts.

        Returns:
            An array with a row for each pair and a value for each column.
        """
        self.prepare()
        name = type(self).__name__
        values = compute_groups({name: self}, pairs)[name]
        library = self._sklearn_output_config.get("transform", "default")
        return values if library == "default" else _as_frame(values, self.columns(), library)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Make `transform` return an array (`default`), or a `pandas` or `polars` frame."""
        if transform is not None:
            check_choice("transform", transform, ("default", "pandas", "polars"))
            self._sklearn_output_config = {"transform": transform}
        return self

    def fit_transform(self, pairs: Sequence[Pair], *args: Any, **kwargs: Any) -> Floats:
        """Call `fit` with these arguments, and then `transform` on the same pairs."""
        return self.fit(pairs, *args, **kwargs).transform(pairs)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        """Return the names of the columns, as scikit-learn asks for them."""
        return np.asarray(self.columns(), dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return not self.learns or any(name.endswith("_") for name in vars(self))


class SimilarityGroup(FeatureGroup):
    """Gives columns that are all similarities from 0 to 1.

    One rule settles the edge cases for all of them: equal texts score 1, two empty texts among
    them, and an empty text scores 0 with any other. Subclasses see only the remaining pairs, and
    implement `similarity` for one pair or `similarities` for many at once.
    """

    value_range = (0.0, 1.0)

    def similarity(self, first: Sentence, second: Sentence) -> Sequence[float]:
        """Compare two sentences that differ and are not empty.

        Args:
            first: One sentence.
            second: The other.

        Returns:
            A value from 0 to 1 for each column.
        """
        raise NotImplementedError

    def similarities(self, pairs: Sequence[SentencePair]) -> Floats:
        """Return a row for each pair, as `similarity` gives it."""
        return _as_array(type(self).__name__, [self.similarity(*pair) for pair in pairs])

    def compute(self, pairs: Sequence[SentencePair]) -> Floats:
        values = np.zeros((len(pairs), len(self.columns())))
        values[[first.text == second.text for first, second in pairs]] = 1.0
        rows = [row for row, (a, b) in enumerate(pairs) if a.text and b.text and a.text != b.text]
        if rows:
            name = type(self).__name__
            measured = _as_array(name, self.similarities([pairs[row] for row in rows]))
            measured = measured[:, None] if measured.ndim == 1 else measured
            _check_shape(name, measured, len(rows), values.shape[1])
            values[rows] = measured
        return values


def compute_groups(groups: Mapping[str, FeatureGroup], pairs: Sequence[Pair]) -> dict[str, Floats]:
    """Analyse a batch of pairs once, and return each prepared group's checked values for it.

    Scoring, training and `FeatureGroup.transform` all compute a group through this function.
    """
    sentences = analyse(pairs, parse=any(group.needs_parse for group in groups.values()))
    return {
        name: check_values(name, group, pairs, group.compute(sentences))
        for name, group in groups.items()
    }


def stored_settings(group: FeatureGroup, deep: bool = True) -> dict[str, Any]:
    """Return a group's settings, as its cache key and a saved model have them."""
    settings = group.get_params(deep=deep).items()
    return {k: v for k, v in settings if v is not None or k not in group._added_settings}


def group_resources(group: FeatureGroup) -> dict[str, str]:
    """Return the checksums of the group's own resources, and of the parser if it needs one."""
    return group.resources() | (parser_resources() if group.needs_parse else {})


def stemmer_resources() -> dict[str, str]:
    """Return PyStemmer's major and minor version, with which the stems that groups see change."""
    return {"pystemmer": ".".join(metadata.version("pystemmer").split(".")[:2])}


def check_values(
    name: str, group: FeatureGroup, pairs: Sequence[Pair], values: ArrayLike
) -> Floats:
    """Return a group's values as a table, or raise an error for a wrong shape or value."""
    columns, (low, high) = group.columns(), group.value_range
    if not len(pairs):
        return np.empty((0, len(columns)))
    table = _as_array(name, values)
    _check_shape(name, table, len(pairs), len(columns))
    is_right = np.isfinite(table) & (table >= low - _ROUNDING) & (table <= high + _ROUNDING)
    if not is_right.all():
        row, column = np.argwhere(~is_right)[0]
        (first, second), value = pairs[row], table[row, column]
        wanted = f"from {low:g} to {high:g}" if math.isfinite(value) else "finite"
        raise StsError(
            f"Feature group {name} gave {value:.8g} in column {columns[column]} for "
            f"{first[:80]!r} and {second[:80]!r}. The values of {type(group).__name__} must be "
            f"{wanted}."
        )
    return table.clip(low, high)


def _as_frame(values: Floats, columns: Sequence[str], library: str) -> Any:
    return import_module(library).DataFrame(dict(zip(columns, values.T, strict=True)))


def _as_array(name: str, values: ArrayLike) -> Floats:
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise StsError(f"Feature group {name} gave no table of numbers: {error}") from error


def _check_shape(name: str, table: Floats, rows: int, columns: int) -> None:
    if table.ndim != 2 or len(table) != rows:
        raise StsError(f"Feature group {name} gave shape {table.shape}, not {(rows, columns)}.")
    if table.shape[1] != columns:
        raise StsError(
            f"Feature group {name} gave {counted(table.shape[1], 'value')} for a pair, and has "
            f"{counted(columns, 'column')}."
        )
