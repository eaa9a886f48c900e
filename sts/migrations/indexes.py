"""Upgrades the rows of a search index."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa


def rows_of_format_1(table: Any) -> pd.DataFrame:
    """Return the rows of an index in format 1, whose Arrow table pandas wrote."""
    rows: pd.DataFrame = table.to_pandas(
        integer_object_nulls=True,
        types_mapper=lambda arrow: pd.ArrowDtype(arrow) if pa.types.is_nested(arrow) else None,
    )
    return rows


def is_file_of_format_1(stored_name: str, path: str) -> bool:
    """Return whether stored rows came from a file. Format 1 recorded its name, and no path."""
    return stored_name == Path(path).name
