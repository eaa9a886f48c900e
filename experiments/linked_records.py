"""Reads the public lists in which people have marked the records that are the same."""

import csv
from typing import NamedTuple

import pandas as pd

from sts.arrays import Ints
from sts.data.loading import load_sets
from sts.data.sets import pinned_files
from sts.fetch.lookup import obtain
from sts.fetch.resource import Resource
from sts.retrieval.links import components, make_links

PROJECTS = ("hadoop", "SeaMonkey")
_LEIPZIG = "(Köpcke, Thor and Rahm 2010)"
_ABOUT = {
    "gitbugs": ("bug reports with their duplicates (Patil 2025)", "CC BY 4.0"),
    "banking77": ("a bank's customer queries (Casanueva et al. 2020)", "CC BY 4.0"),
    "abt-buy": (f"two shops' products {_LEIPZIG}", "none stated"),
    "dblp-acm": (f"two libraries' papers {_LEIPZIG}", "none stated"),
    "cora": ("citations of papers (McCallum, Nigam and Ungar 2000)", "none stated"),
    "febrl": ("generated people (Christen 2008)", "none stated"),
}
_QUORA_PAIRS = 3_000


class Linked(NamedTuple):
    """Holds two tables, and the labels of the rows that match. Every left row has a match."""

    left: pd.DataFrame
    right: pd.DataFrame
    links: set[tuple[str, str]]


class Clustered(NamedTuple):
    """Holds one table, and a number for each row that it shares with its duplicates."""

    rows: pd.DataFrame
    entities: Ints


def cora() -> Clustered:
    """Return Cora's citations, without their ids."""
    rows = _table("cora", "cora.csv", sep="|", quoting=csv.QUOTE_NONE).iloc[:, 1:-1]
    pairs = _table("cora", "cora_gt.csv", sep="|", header=None).astype(int)
    return Clustered(rows, components(make_links(pairs[0], pairs[1]), len(rows)))


def febrl() -> Clustered:
    """Return the people of Febrl's first set, without the ids, which give the answer away."""
    rows = _table("febrl", "dataset1.csv", skipinitialspace=True)
    return Clustered(rows, rows.pop("rec_id").str.split("-").str[1].to_numpy(int))


def abt_buy() -> Linked:
    """Return the products of Abt and of Buy."""
    mapping = _table("abt-buy", "abt_buy_perfect_mapping.csv")
    return _linked(
        _table("abt-buy", "abt.csv", encoding="latin-1"), _table("abt-buy", "buy.csv"), mapping
    )


def dblp_acm() -> Linked:
    """Return the papers of DBLP and of ACM."""
    mapping = _table("dblp-acm", "DBLP-ACM_perfectMapping.csv", header=None)
    return _linked(_table("dblp-acm", "DBLP2.csv"), _table("dblp-acm", "ACM.csv"), mapping)


def quora() -> Linked:
    """Return first questions that have a duplicate, and the second ones of all sampled pairs."""
    (own,) = load_sets(["quora/test"])
    pairs = pd.DataFrame(own.pairs).assign(label=own.gold).sample(_QUORA_PAIRS, random_state=0)
    left, right = (
        pd.DataFrame({"id": pairs[at], "text": pairs[at]}).drop_duplicates() for at in (0, 1)
    )
    return _linked(left, right, pairs.loc[pairs["label"] == 1, [0, 1]])


def bug_reports_of(project: str) -> tuple[list[dict[str, str]], set[tuple[int, int]]]:
    """Return a project's reports, and the positions of each marked pair, the lower first."""
    reports = _table("gitbugs", f"{project}_bugs.csv").to_dict("records")
    row_of = {each["Issue id"]: row for row, each in enumerate(reports)}
    marked = _table("gitbugs", f"{project}_bugs-combined.csv")[["Issue id", "Duplicate id"]]
    ends = (
        (row_of[own], row_of[other])
        for own, others in marked.itertuples(index=False)
        for other in map(str.strip, others.split(","))
        if own in row_of and other in row_of
    )
    return reports, {(min(pair), max(pair)) for pair in ends}


def bank_queries() -> list[str]:
    """Return the queries of Banking77's test split."""
    return _table("banking77", "test.csv")["text"].tolist()


def _linked(left: pd.DataFrame, right: pd.DataFrame, mapping: pd.DataFrame) -> Linked:
    left = left[left["id"].isin(mapping.iloc[:, 0])]
    links = set(mapping.itertuples(index=False, name=None))
    return Linked(left.set_index("id"), right.set_index("id"), links)


def _table(collection: str, name: str, **settings: object) -> pd.DataFrame:
    files = (file for path, file in pinned_files().items() if path.startswith(f"{collection}/"))
    folder = obtain(Resource(collection, *_ABOUT[collection], tuple(files)))
    return pd.read_csv(folder / name, dtype=str, keep_default_na=False, **settings)
