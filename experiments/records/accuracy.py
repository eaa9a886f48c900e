"""Links a list of records, with or without decisions, and scores the clusters."""

from typing import Any

import pandas as pd
from sklearn.metrics.cluster import pair_confusion_matrix

import sts
from sts.arrays import Ints
from sts.retrieval import NEIGHBOURS
from sts.tasks.compared import compared_rows
from sts.tasks.dedupe import duplicate_search, find_duplicates
from sts.tasks.rows.frames import as_rows
from sts.verdict import SAME

_LONGEST = 10_000


def pairwise_f1(clusters: Ints, entities: Ints) -> float:
    """Return the F1 of the pairs of rows that share a cluster."""
    (_, wrong), (missed, right) = pair_confusion_matrix(entities, clusters)
    return float(2 * right / (2 * right + wrong + missed))


def ours(rows: pd.DataFrame, **settings: Any) -> Ints:
    """Return the row that `dedupe` keeps for each row."""
    kept = sts.dedupe(rows, records=True, **settings)["duplicate_of"]
    return kept.fillna(rows.index.to_series()).to_numpy(int)


def after_decisions(table: pd.DataFrame, entities: Ints, most: int | None = None) -> Ints:
    """Return the same once the review page's first questions are answered from the labels."""
    rows = as_rows(table, None, _LONGEST, records=True)
    search = duplicate_search(None, None, SAME, None, "auto", NEIGHBOURS)
    compared = compared_rows(rows, None, skips_placeholders=True)
    asked = find_duplicates(None, compared, search, "first", chains=False).questions[:most]
    first, second = asked["first"], asked["second"]
    answers = {"id_1": first, "id_2": second, "label": entities[first] == entities[second]}
    return ours(table.reset_index(), id="index", decisions=pd.DataFrame(answers))
