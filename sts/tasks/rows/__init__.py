"""Gives every task one view of a user's rows, whether they are in a list, a frame or a file."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from sts.arrays import Floats, Ints
from sts.retrieval.links import Links


class Column(NamedTuple):
    """Holds a column that a result adds to the user's rows.

    Attributes:
        name: Its name.
        values: An array, which may be masked; cells from `Rows`; or an iterator of texts and None.
        arrow_type: The type of cells that come from a Parquet file or an index, if they have one.
    """

    name: str
    values: Any
    arrow_type: Any = None


class Selection(NamedTuple):
    """Describes a result as a table: the positions of some rows, and the columns to add to them."""

    positions: Ints
    added: Sequence[Column] = ()


class Rows(ABC):
    """Holds the texts of some rows, and gives their labels and cells by position.

    Wherever positions are asked for, -1 stands for no row, and gives a missing value.

    Attributes:
        texts: The text of each row, which is empty if it has none.
        fields: If a text is made of several columns, each column's text for each row.
        columns: The names of the columns that the texts are from.
        names: The names of all columns.
        label: What the rows' labels are called in a result: `index` or `line`.
    """

    texts: Sequence[str]
    fields: Sequence[Sequence[str]] = ()
    columns: Sequence[str]
    names: Sequence[str]
    label: str

    @property
    def origin(self) -> object:
        """Return what tells a job on these rows from others, even after some rows were edited."""
        return self.texts[:100]

    @abstractmethod
    def labels_at(self, positions: Ints) -> Any:
        """Return the labels by which the user knows these rows."""

    @abstractmethod
    def cells_at(self, positions: Ints, beside: "Rows") -> list[Column]:
        """Return every column of these rows, in the form that suits a result on `beside`."""

    def ranks(self, column: str) -> Floats:
        """Return the rank of each row's number or date in a column, or NaN for a blank."""
        raise NotImplementedError

    def lines_at(self, positions: Ints) -> list[Column]:
        """Return the labels as a column, unless a result carries them anyway, as a frame does."""
        return []

    def notes_at(self, positions: Ints) -> list[Column]:
        """Return a column of what else a reader must know about these rows, if anything."""
        return []


def prefixed(prefix: str, columns: Sequence[Column]) -> list[Column]:
    """Return the columns with a prefix before each name."""
    return [column._replace(name=prefix + column.name) for column in columns]


def labelled_pairs(pairs: Links, rows: Rows, others: Rows) -> list[Column]:
    """Return links between rows as the labels `first` and `second`, and their `similarity`."""
    return [
        Column("first", rows.labels_at(pairs["first"])),
        Column("second", others.labels_at(pairs["second"])),
        Column("similarity", pairs["value"]),
    ]
