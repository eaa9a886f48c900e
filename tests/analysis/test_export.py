import csv
import math
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.externals import _arff as liac_arff

from sts.analysis.export import export_features
from sts.config import load_spec
from sts.data.pairs import PairSet
from sts.errors import StsError
from sts.features.feature_set import FeatureSet
from sts.features.group import FeatureGroup
from sts.runner import run

PAIRS = (
    ("=1+1", "007"),
    ('it\'s 100% "so", a\\n {b}', "<script>&amp;]]>"),
    ("two\nlines\r\tand é", "?"),
    ("a stray \x12 here", "NA"),
)
GOLD = [1.0, 2.5, math.nan, 0.0]


@pytest.fixture(scope="module")
def spec():
    awkward = PairSet("awkward", "awkward.csv", PAIRS, np.array(GOLD), np.arange(2, 6))
    return replace(load_spec(["learner=linear", "features.groups=[string,rouge]"]), test=(awkward,))


def from_csv(path):
    with path.open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def from_parquet(path):
    return pd.read_parquet(path).to_dict("records")


def from_arff(path):
    content = liac_arff.loads(path.read_text(encoding="utf-8"))
    names = [name for name, _ in content["attributes"]]
    assert names[-1] == "gold"
    return [dict(zip(names, row, strict=True)) for row in content["data"]]


def from_xml(path):
    return [
        {"row": pair.get("p_id"), "gold": pair.get("gs"), **pair.attrib}
        | {"text_a": pair[0].text, "text_b": pair[1].text}
        for pair in ElementTree.parse(path).getroot()
    ]


@pytest.mark.parametrize(
    ("format", "read", "respelt"),
    [
        ("csv", from_csv, {"=1+1": "'=1+1"}),
        ("parquet", from_parquet, {}),
        ("arff", from_arff, {}),
        ("xml", from_xml, {"a stray \x12 here": "a stray ␒ here"}),
    ],
)
def test_each_format_reads_back_as_the_runs_features(spec, tmp_path, caplog, format, read, respelt):
    assert export_features(spec, tmp_path / f"table.{format}") == 274
    rows = read(tmp_path / f"table.{format}")
    assert [row["split"] for row in rows] == ["train"] * 270 + ["test"] * 4
    rows = rows[270:]
    assert [(row["set"], int(row["row"])) for row in rows] == [("awkward", n) for n in range(2, 6)]
    texts = [(respelt.get(first, first), second) for first, second in PAIRS]
    assert [(row["text_a"], row["text_b"]) for row in rows] == texts
    gold = [math.nan if row["gold"] in ("", None) else float(row["gold"]) for row in rows]
    assert gold == pytest.approx(GOLD, nan_ok=True)
    values = [[float(row[name]) for name in spec.features.columns] for row in rows]
    assert values == run(spec).test_features.to_numpy().tolist()
    assert ("test set awkward, row 5" in caplog.text) == (format == "xml")


class MeanGold(FeatureGroup):
    learns = True

    def columns(self):
        return ["mean_gold"]

    def fit(self, pairs, gold=None):
        self.mean_ = gold.mean()
        return self

    def compute(self, pairs):
        return np.full((len(pairs), 1), self.mean_)


def test_a_group_that_learns_sees_only_training_labels(spec, tmp_path):
    spec = replace(spec, features=FeatureSet({"mean": MeanGold()}))
    export_features(spec, tmp_path / "table.csv")
    expected = np.concatenate([each.gold for each in spec.train]).mean()
    assert float(from_csv(tmp_path / "table.csv")[-1]["mean_gold"]) == pytest.approx(expected)


class Broken(FeatureGroup):
    def columns(self):
        return ["broken"]

    def compute(self, pairs):
        return np.full((len(pairs), 1), np.nan)


@pytest.mark.parametrize("format", ["csv", "xml"])
def test_a_failure_leaves_the_old_file(spec, tmp_path, format):
    (tmp_path / "table").write_text("old")
    with pytest.raises(StsError, match="gave nan"):
        export_features(
            replace(spec, features=FeatureSet({"broken": Broken()})), tmp_path / "table", format
        )
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_command(tmp_path, sts_cli):
    target = tmp_path / "table.dat"
    assert "Set --format" in sts_cli("features", "--output", target, expect=2).err
    sts_cli("features", "features=baseline", "--output", target, "--format=csv", "data.test=[]")
    assert len(from_csv(target)) == 270
    assert list(tmp_path.iterdir()) == [target]
