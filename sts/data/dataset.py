"""What declares a named set of pairs."""

from dataclasses import dataclass

from sts.data.pairs import SEMEVAL_SCALE, Scale
from sts.resources.resource import Resource


@dataclass(frozen=True)
class DataSet:
    """A tab-separated file without quoting, and perhaps a second file with a score on each line."""

    reference: str
    """`collection/set`, as `data.train` and `data.test` call it."""
    name: str
    citation: str
    files: Resource | str
    """What to fetch, or the name of a file of the built-in sample."""
    text_cells: tuple[int, int] = (0, 1)
    gold_cell: int | None = None
    """None where the scores are in the second file."""
    has_header: bool = False
    scale: Scale = SEMEVAL_SCALE
    semeval_output: str | None = None

    @property
    def collection(self) -> str:
        return self.reference.partition("/")[0]
