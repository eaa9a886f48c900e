"""Joins a choice of feature groups into one table."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from inspect import signature
from typing import Any, Literal, Self, cast

import numpy as np

from sts.arrays import Floats, Ints
from sts.data.pairs import Pair
from sts.errors import ConfigError
from sts.features.cascade import Cascade
from sts.features.chunks import CHUNK_SIZE
from sts.features.extraction import Extractor, distinct_pairs
from sts.features.group import (
    FeatureGroup,
    check_values,
    compute_groups,
    group_resources,
    stemmer_resources,
)
from sts.features.passages import Passage, SplitPairs, passages_of, split_pairs, trigram_vectors
from sts.features.topic import COLUMNS, TOPIC, Topic
from sts.parallel.executor import InProcess, chunked
from sts.text.frozen.frequencies import rarity_resources
from sts.text.frozen.respelling import respell, respelling_resources
from sts.validation import check_integer

_SHORTEST_PASSAGE = 16


@dataclass(frozen=True)
class Extracted:
    """Holds pairs with the values of the groups that learn nothing, which every fold can share.

    The `blocks` have a row for each of `split.pairs`, and so several for a long pair. If the
    features have a topic, each of those rows also has its pair's in the block `topic`.
    """

    pairs: Sequence[Pair]
    blocks: Mapping[str, Floats]
    split: SplitPairs

    def take(self, rows: Ints) -> "Extracted":
        split, read_rows = self.split.take(rows)
        blocks = {name: block[read_rows] for name, block in self.blocks.items()}
        return Extracted([self.pairs[row] for row in rows], blocks, split)

    @property
    def topics(self) -> Floats:
        """Return the weight and the score of each pair's topic."""
        return self.blocks[TOPIC][self.split.sizes.cumsum() - 1]

    def followed_by(self, other: "Extracted") -> "Extracted":
        blocks = {name: np.vstack([own, other.blocks[name]]) for name, own in self.blocks.items()}
        split = self.split.followed_by(other.split)
        return Extracted([*self.pairs, *other.pairs], blocks, split)


@dataclass(frozen=True)
class FeatureSet:
    """Holds the chosen groups, and makes one table of their columns.

    Attributes:
        groups: The groups, by name.
        dropped_columns: The columns that are left out of the table.
        layers: For a group that was chosen as a member of a larger one, that one's name.
        respell: Whether the groups read each pair with one spelling for what both texts say.
        passage_length: The most tokens of a text that the groups read at once. Longer texts are
            compared passage by passage. With None, the groups get every text whole.
        topic: How much it counts what two long texts are about as wholes. With a topic, passages
            also take over gradually.
        cascade: Which group runs only for the pairs that another finds similar.
    """

    groups: Mapping[str, FeatureGroup]
    dropped_columns: frozenset[str] = frozenset()
    layers: Mapping[str, str] = field(default_factory=dict)
    respell: bool = field(default=False, kw_only=True)
    passage_length: int | None = field(default=None, kw_only=True)
    topic: Topic | None = field(default=None, kw_only=True)
    cascade: Cascade | None = field(default=None, kw_only=True)

    @classmethod
    def like(cls, other: "FeatureSet", **changes: Any) -> Self:
        """Return a copy of `other` that is an instance of this class, with `changes` applied."""
        return cls(
            **{each.name: getattr(other, each.name) for each in fields(FeatureSet)} | changes
        )

    def __post_init__(self) -> None:
        if self.passage_length is not None:
            check_integer("features.passage_length", self.passage_length, low=_SHORTEST_PASSAGE)
        if not self.columns:
            raise ConfigError("No feature is left: check features.groups and features.drop.")
        if repeated := [name for name, count in Counter(self.columns).items() if count > 1]:
            raise ConfigError(f"Two feature groups both give the column {repeated[0]}.")
        if self.topic and TOPIC in self.groups:
            raise ConfigError("Rename the feature group topic, or set features.topic to null.")
        for name in (self.cascade.group, self.cascade.gate) if self.cascade else ():
            if name in self.groups and len(self.groups[name].columns()) > 1:
                raise ConfigError(f"A cascade needs groups of one score, and {name} gives several.")

    @cached_property
    def _layout(self) -> list[tuple[str, int, str]]:
        """Return the group, the position within it and the name of each column that is kept."""
        in_table = COLUMNS if self.topic and self.topic.in_table else ()
        return [(TOPIC, position, column) for position, column in enumerate(in_table)] + [
            (name, position, column)
            for name, group in self.groups.items()
            for position, column in enumerate(group.columns())
            if column not in self.dropped_columns
        ]

    @property
    def columns(self) -> list[str]:
        return [column for _, _, column in self._layout]

    @property
    def column_groups(self) -> list[str]:
        return [self.layers.get(name, name) for name, _, _ in self._layout]

    @property
    def learns(self) -> bool:
        return any(group.learns for group in self.groups.values())

    def resources(self) -> dict[str, str]:
        """Return the checksum or version of every file and library that the values depend on."""
        own = [item for group in self.groups.values() for item in group_resources(group).items()]
        own += rarity_resources().items() if self.topic else ()
        return dict(own) | stemmer_resources() | (respelling_resources() if self.respell else {})

    def passages(self, pair: Pair) -> list[Passage]:
        """Return the passages in which a pair is compared, or none if it is read whole."""
        most = self.passage_length
        return passages_of(pair, most, self.sentence_vectors) if most else []

    def sentence_vectors(self, texts: Sequence[str]) -> Any:
        """Return a row for each text from the first group that has an encoder, or else trigrams."""
        encoder = self.group_that("encodes_texts")
        return encoder.sentence_vectors(texts) if encoder else trigram_vectors(texts)

    def group_that(self, ability: Literal["encodes_texts", "aligns_words"]) -> Any:
        """Return the first group that offers `sentence_vectors`, or `align`; None without one."""
        return next((each for each in self.groups.values() if getattr(each, ability, False)), None)

    def _split(self, pairs: Sequence[Pair]) -> SplitPairs:
        return split_pairs(pairs, self.passage_length, self.sentence_vectors, bool(self.topic))

    def _extracted(
        self, pairs: Sequence[Pair], blocks: dict[str, Floats], split: SplitPairs
    ) -> Extracted:
        """Add the topics. They come last, when the encoders still hold the texts' vectors."""
        if self.topic:
            groups = (g for g in self.groups.values() if getattr(g, "encodes_texts", False))
            encoders = [cast(Any, group).sentence_vectors for group in groups]
            blocks[TOPIC] = self.topic.measure(pairs, encoders)[split.owners]
        return Extracted(pairs, blocks, split)

    def _respelled(self, pairs: Sequence[Pair]) -> Sequence[Pair]:
        return list(map(respell, pairs)) if self.respell else pairs

    def without(self, names: Iterable[str]) -> Self:
        """Return a copy without the named groups and columns."""
        dropped = set(self.dropped_columns)
        every_column = [column for group in self.groups.values() for column in group.columns()]
        for name in names:
            if members := [each for each in self.groups if name in (each, self.layers.get(each))]:
                dropped.update(column for each in members for column in self.groups[each].columns())
            elif name in every_column:
                dropped.add(name)
            else:
                raise ConfigError(
                    f"Cannot drop {name}: it is neither a chosen group ({', '.join(self.groups)}) "
                    f"nor a column of one ({', '.join(every_column)})."
                )
        return self._dropping(dropped)

    def only(self, columns: Iterable[str]) -> Self:
        """Return a copy with just these columns. A group with none left is never computed."""
        return self._dropping(self.dropped_columns | (set(self.columns) - set(columns)))

    def _dropping(self, dropped: Iterable[str]) -> Self:
        dropped = frozenset(dropped)
        groups = {name: g for name, g in self.groups.items() if set(g.columns()) - dropped}
        remaining = {column for group in groups.values() for column in group.columns()}
        return replace(self, groups=groups, dropped_columns=dropped & remaining)

    def extract(self, pairs: Sequence[Pair], extractor: Extractor) -> Extracted:
        """Compute what needs no labels, and so is the same in every fold."""
        ready = {name: group for name, group in self.groups.items() if not group.learns}
        split = self._split(pairs)
        read = self._respelled(split.pairs)
        for name, group in self.groups.items():
            if group.learns and extractor.cache:
                group.precompute(read)
            elif group.learns and group.uses_threads and group.__sklearn_is_fitted__():
                # Chunk by chunk beside the others, with which it may share a forward pass.
                ready[name] = group
        return self._extracted(pairs, extractor.extract(ready, read), split)

    def extract_chunk(self, pairs: Sequence[Pair]) -> Extracted:
        """Compute every fitted and prepared group for one chunk, in this process and uncached."""
        split = self._split(pairs)
        read = self._respelled(split.pairs)
        if not (cascade := self._fitted_cascade):
            return self._extracted(pairs, _computed(self.groups, read), split)
        quick = dict(self.groups)
        slow = {cascade.group: quick.pop(cascade.group)}
        blocks = _computed(quick, read)
        rows = np.flatnonzero(cascade.weights(split.pairs, blocks)).tolist()
        blocks[cascade.group] = np.zeros((len(read), 1))  # The other rows have no weight.
        if rows:
            blocks[cascade.group][rows] = _computed(slow, [read[r] for r in rows])[cascade.group]
        return self._extracted(pairs, blocks, split)

    def fit_table(
        self, extracted: Extracted, gold: Floats, fold_groups: Ints, **offered: Any
    ) -> tuple[Self, Floats]:
        """Return a copy whose groups have learned from these pairs, and the table to train on.

        Each group gets those of the `offered` arguments that its `fit_held_out` names. It learns
        from the passages of a long pair, which all have that pair's label and fold group.
        """
        from sklearn.base import clone

        groups, blocks = dict(self.groups), dict(extracted.blocks)
        given = offered["as_written"] = extracted.split.pairs
        read, rows = self._respelled(given) if self.learns else given, extracted.split.owners
        if "collections" in offered:
            offered["collections"] = offered["collections"][rows]
        for name in [name for name, group in groups.items() if group.learns]:
            groups[name] = clone(groups[name])
            fit = groups[name].fit_held_out
            accepted = {key: offered[key] for key in offered.keys() & signature(fit).parameters}
            held_out = fit(read, gold[rows], fold_groups[rows], **accepted)
            if held_out is not None:
                blocks[name] = check_values(name, groups[name], read, held_out)
        fitted = replace(self, groups=groups)
        # The learner gets the slow group's own scores, so the cascade can change without it.
        table = fitted.table(replace(extracted, blocks=blocks))
        if self.cascade and not self.cascade.coefficients:
            fitted = fitted.with_fitted_cascade(dict(zip(self.columns, table.T, strict=True)), gold)
        return fitted, table

    def with_fitted_cascade(self, columns: Mapping[str, Floats], gold: Floats) -> Self:
        """Return a copy whose cascade has learned from the training pairs' quick `columns`."""
        assert self.cascade
        slow = self.cascade.group
        quick = {column: columns[column] for name, _, column in self._layout if name != slow}
        if not {slow, self.cascade.gate} <= self.groups.keys() or not len(gold):
            return self
        return replace(self, cascade=self.cascade.fitted(quick, gold))

    @cached_property
    def _fitted_cascade(self) -> Cascade | None:
        """Return the cascade, unless it is not fitted or one of its groups has been dropped."""
        if (cascade := self.cascade) and cascade.coefficients and cascade.group in self.groups:
            return cascade if cascade.coefficients.keys() <= set(self.columns) else None
        return None

    def table(self, extracted: Extracted) -> Floats:
        """Return a row for each pair, with the values of `columns`. A long pair's are means."""
        return extracted.split.merge(self.passage_table(extracted))

    def passage_table(self, extracted: Extracted) -> Floats:
        """Return a row for each short pair, and one for each passage of a long pair."""
        blocks = dict(extracted.blocks)
        learned = {name: g for name, g in self.groups.items() if g.learns and name not in blocks}
        if learned:
            read = self._respelled(extracted.split.pairs)
            blocks |= Extractor(cache=False, executor=InProcess()).extract(learned, read)
        columns = {column: blocks[name][:, position] for name, position, column in self._layout}
        if cascade := self._fitted_cascade:
            (slow,) = self.groups[cascade.group].columns()
            weights = cascade.weights(extracted.split.pairs, blocks)
            columns[slow] = weights * columns[slow] + (1 - weights) * cascade.estimates(columns)
        return np.column_stack(list(columns.values()))


def _computed(groups: Mapping[str, FeatureGroup], pairs: Sequence[Pair]) -> dict[str, Floats]:
    """Return each group's values, with a row for each pair. Each distinct pair is read once."""
    distinct, positions = distinct_pairs(pairs)
    # Short pairs make one batch. Long ones can have too many passages to hold at once.
    batches = [compute_groups(groups, each) for each in chunked(distinct, CHUNK_SIZE)]
    return {name: np.vstack([batch[name] for batch in batches])[positions] for name in groups}
