"""Prepares the rows that `dedupe` and `match` compare, with the user's conditions and decisions."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, Any

import numpy as np

from sts.arrays import Floats
from sts.data.pairs import SEMEVAL_SCALE, Scale
from sts.data.tables.cells import Cell, as_text
from sts.data.tables.layout import split_names
from sts.model.inputs import is_sequence
from sts.model.model import Model
from sts.model.verdicts import judge_of
from sts.records.description import differing_fields
from sts.retrieval import METHODS
from sts.retrieval.conditions import Conditions
from sts.retrieval.decisions import decided_links
from sts.retrieval.distinct import Distinct, collapse_repeats
from sts.retrieval.job import Job
from sts.retrieval.links import Links, make_links
from sts.tasks.decisions import Decisions, fit_decisions, read_decisions
from sts.tasks.jobs import start_job
from sts.tasks.rows import Rows
from sts.text.exact import exact_spelling
from sts.validation import check_choice, invalid
from sts.verdict.placeholders import is_placeholder

if TYPE_CHECKING:
    from sts.records.linkage import Linkage

_TOLERANCE = re.compile(r"\s*(\d+\.?\d*|\.\d+)\s*(%?)\s*")
# In binary, 1.1 - 1.0 is a little over 0.1.
_ROUNDING = 1e-12
# Programs differ in whether they write 2021 as 2021.0, and a date with its midnight.
_NEEDLESS_ZEROS = re.compile(r"^(-?\d+)\.00?$|^(\d{4}-\d\d-\d\d)[ t]00:00(?::00)?$")


@dataclass(frozen=True)
class Compared:
    """Holds the rows of one table that are compared with each other, or with another table's.

    Attributes:
        rows: The rows.
        others: The other table's rows, or else the same.
        left: The distinct texts of `rows`. A text comes again for other values of a condition.
        right: Those of `others`.
        decisions: The user's decisions on them.
    """

    rows: Rows
    others: Rows
    left: Distinct
    right: Distinct
    decisions: Decisions

    @property
    def is_one_table(self) -> bool:
        """Tell whether the rows are compared with each other."""
        return self.others is self.rows

    @cached_property
    def decided(self) -> Links:
        """Return the decisions as links between distinct texts, with 1 for accepted and else 0."""
        return decided_links(self.decisions.fitted, self.left, self.right)

    @property
    def accepted(self) -> Links:
        """Return the links between distinct texts that the user accepted."""
        return self.decided[self.decided["value"] == 1]

    @property
    def rejected(self) -> Links:
        """Return the links between distinct texts that the user rejected."""
        return self.decided[self.decided["value"] == 0]

    def job(
        self, task: str, model: Model | None, workers: int
    ) -> AbstractContextManager[Job | None]:
        """Start the job on which a model compares these rows. Records need no model and no job."""
        if model is None:
            return nullcontext()
        others = None if self.is_one_table else self.others
        numbering = [sha256(own.numbers.data).hexdigest() for own in (self.left, self.right)]
        return start_job(task, model, workers, self.rows, others, settings=numbering)

    def linkage(self, method: str, neighbours: int) -> "Linkage":
        """Compare the rows as records, field by field."""
        from sts.records.linkage import Linkage

        check_choice("The method for candidates", method, METHODS)
        return Linkage(self.rows.columns, self.left, self.right, self.decided, method, neighbours)


@dataclass(frozen=True)
class Found:
    """Holds what the results of `dedupe` and `match` share. Links join the positions of rows.

    Attributes:
        compared: What was compared.
        model: The model that scored, or None if the rows were compared as records.
        ask: Returns the links between distinct texts whose decisions would teach most.
        about: How candidates were found, how many were scored, and other counts.
    """

    compared: Compared
    model: Model | None
    ask: Callable[[], Links]
    about: dict[str, Any]

    @property
    def scale(self) -> Scale:
        """Return the range of the scores."""
        return self.model.scale if self.model else SEMEVAL_SCALE

    @cached_property
    def questions(self) -> Links:
        """Return the pairs whose decisions would teach most about the fields' weights."""
        (left, right), links = self.distinct, self.ask()
        return make_links(left.row(links["first"]), right.row(links["second"]), links["value"])

    @property
    def rows(self) -> Rows:
        """Return the rows."""
        return self.compared.rows

    @property
    def others(self) -> Rows:
        """Return the rows that they were compared with, which may be the same."""
        return self.compared.others

    @property
    def distinct(self) -> tuple[Distinct, Distinct]:
        """Return the distinct texts of both."""
        return self.compared.left, self.compared.right

    @property
    def decisions(self) -> Decisions:
        """Return the user's decisions."""
        return self.compared.decisions

    @property
    def records(self) -> bool:
        """Tell whether the rows were compared field by field."""
        return "fields" in self.about

    def differs(self, row: int, other: int) -> str | None:
        """Say what a row differs in from one of `others`, or return None for the position -1."""
        if other < 0:
            return None
        left, right = self.distinct
        columns = left.beside(left.numbers[row], right, right.numbers[other])
        describe = judge_of(self.model).differs if self.model else differing_fields
        return describe(columns, self.rows.columns if len(columns) > 1 else ())


def compared_rows(
    rows: Rows,
    others: Rows | None,
    equal: Any = None,
    near: Any = None,
    decisions: Any = None,
    *,
    skips_placeholders: bool,
) -> Compared:
    """Set exact repeats aside, and read the user's conditions and decisions.

    Args:
        rows: The rows.
        others: The other table's rows, if there is one.
        equal: The columns that must be equal, as `dedupe` takes them.
        near: The columns that must be within a tolerance, likewise.
        decisions: The decisions, likewise.
        skips_placeholders: Whether a row of mere placeholders such as `N/A` counts as empty.
    """
    tables = [rows] if others is None else [rows, others]
    texts = [_distinct(own, skips_placeholders) for own in tables]
    if conditions := _conditions(tables, _listed(equal, rows), _tolerances(near, rows)):
        texts = [own.split(each.values, each) for own, each in zip(texts, conditions, strict=True)]
    decided = Decisions()
    if decisions is not None:
        decided = fit_decisions(
            read_decisions(decisions), (rows, tables[-1]), (texts[0], texts[-1])
        )
        if others is not None:
            # A decision on one of several exact repeats makes it a text of its own.
            sides = [own.first for own in decided.fitted], [own.second for own in decided.fitted]
            texts = list(map(_single_out, texts, sides))
    return Compared(rows, tables[-1], texts[0], texts[-1], decided)


def _distinct(rows: Rows, skips_placeholders: bool) -> Distinct:
    texts = (
        "" if skips_placeholders and all(map(is_placeholder, cells)) else text
        for text, cells in zip(rows.texts, rows.fields or zip(rows.texts), strict=True)
    )
    return collapse_repeats(texts, rows.fields)


def _single_out(texts: Distinct, sides: Sequence[Sequence[int]]) -> Distinct:
    alone = [rows[0] for rows in sides if len(rows) == 1]
    marks = np.full(len(texts.numbers), np.nan)
    marks[alone] = alone
    return texts.split(marks[:, None], texts.conditions and texts.conditions[texts.numbers])


def _listed(given: Any, rows: Rows) -> Sequence[Any]:
    """Return the items of a setting that is one item, a list, or a text with commas."""
    if isinstance(given, str) and given not in rows.names:
        return split_names(given)
    return () if given is None else list(given) if is_sequence(given) else [given]


def _tolerances(near: Any, rows: Rows) -> list[tuple[Any, float, bool]]:
    """Return each column with its tolerance, and whether that is a share of the value."""
    items = (
        near.items()
        if isinstance(near, Mapping)
        else (str(item).rpartition(":")[::2] for item in _listed(near, rows))
    )
    found = []
    for column, tolerance in items:
        if column == "" or not (parts := _TOLERANCE.fullmatch(str(tolerance))):
            wanted = "a column and its tolerance, such as price:5% or year:1"
            raise invalid("near", f"{column}:{tolerance}".lstrip(":"), wanted)
        found.append((column, float(parts[1]) / (100 if parts[2] else 1), bool(parts[2])))
    return found


def _conditions(
    tables: Sequence[Rows], equal: Sequence[Any], near: Sequence[tuple[Any, float, bool]]
) -> list[Conditions]:
    """Return the conditions of each table's rows, or none if there are no such columns."""
    codes = {column: dict[str, int]() for column in equal}

    def fields(rows: Rows) -> Iterator[tuple[Floats, Floats]]:
        for column, known in codes.items():
            spelt = map(_spelling, rows.column(column))
            values = np.array(
                [known.setdefault(own, len(known)) if own else np.nan for own in spelt]
            )
            yield values, np.zeros(len(values))
        for column, tolerance, is_share in near:
            values = rows.amounts(column)
            sizes = np.nan_to_num(abs(values))
            yield values, _ROUNDING * sizes + (tolerance * sizes if is_share else tolerance)

    if not equal and not near:
        return []
    return [Conditions(*map(np.column_stack, zip(*fields(own), strict=True))) for own in tables]


def _spelling(cell: Cell) -> str:
    return _NEEDLESS_ZEROS.sub(r"\1\2", exact_spelling(as_text(cell)).casefold())
