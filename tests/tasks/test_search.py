import json
import multiprocessing
import os
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sts
from sts.errors import ConfigError, DataError, FormatError, StsError
from sts.features.neural.static import StaticVectors
from sts.tasks import search as searching
from sts.tasks.indexes.folder import FORMAT_VERSION
from tests.retrieval.models import measure_model
from tests.retrieval.texts import unrelated

MODEL = measure_model()
QUERY = "the printer is out of paper"
FAQ = pd.DataFrame(
    {"question": ["How do I reset my password?", "Where is my parcel?"], "views": [3, 4]},
    ["p", "q"],
)


@pytest.fixture
def folder(tmp_path):
    sts.index(FAQ, tmp_path / "faq", model="instant")
    return tmp_path / "faq"


def test_search_stops_early_with_the_matches_of_scoring_all(monkeypatch):
    monkeypatch.setattr(searching, "_PAIRS_WITHOUT_AN_INDEX", 0)
    texts = [*unrelated(1_100), *(f"{QUERY} {' '.join(unrelated(1, n))}" for n in range(1, 61))]
    for limits, count in [({"top": 3}, 3), ({"threshold": 1.0}, 60)]:
        found, full = (
            sts.search(texts, QUERY, model=MODEL, candidates=way, **limits)
            for way in ("auto", "all")
        )
        pd.testing.assert_frame_equal(found, full)
        assert found.index.tolist() == list(range(1_100, 1_100 + count))
        assert found.attrs["scored"] <= 200


def test_repeats_share_a_rank_and_empty_texts_match_nothing():
    found = sts.search(["a b"] * 50 + ["", "a c", "z"], "a b", model=MODEL, top=2)
    assert (found.index.tolist(), found["rank"].tolist()) == ([*range(50), 51], [1] * 50 + [2])
    assert sts.search([""], "a", model=MODEL, candidates="tfidf").empty
    with pytest.raises(DataError, match="query is empty"):
        sts.search(["a"], " ", model=MODEL)


def test_each_query_gets_its_rows_under_its_label():
    queries = pd.Series(["c d", None, "a b", "c d"], list("wxyz"))
    found = sts.search(["a b", "c d", "a b"], queries, model=MODEL, top=1)
    assert list(zip(found["query_index"], found.index, strict=True)) == [
        ("w", 1),
        ("y", 0),
        ("y", 2),
        ("z", 1),
    ]
    assert found["query"].tolist() == ["c d", "a b", "a b", "c d"]


@pytest.mark.parametrize("model", ["instant", MODEL])
def test_an_index_answers_as_its_rows_do(tmp_path, model):
    rows = pd.DataFrame({"text": [*unrelated(1_200), QUERY], "n": 1}).set_axis(range(5, 1_206))
    sts.index(rows, tmp_path / "saved", model=model)
    found = sts.search(tmp_path / "saved", f"{QUERY} again", top=1)
    pd.testing.assert_frame_equal(found, sts.search(rows, f"{QUERY} again", model=model, top=1))
    assert found.index.tolist() == [1_205]


def test_adding_encodes_only_new_texts(folder, monkeypatch):
    encoded, encode = [], StaticVectors.sentence_vectors
    monkeypatch.setattr(
        StaticVectors,
        "sentence_vectors",
        lambda self, texts: encoded.extend(texts) or encode(self, texts),
    )
    sts.index(["Where is my parcel?", "Can I pay by card?"], folder, add=True)
    assert encoded == ["Can I pay by card?"]
    found = sts.search(folder, "Do you take cards?", top=1, candidates="embedding")
    assert found["question"].tolist() == ["Can I pay by card?"]
    assert len(sts.search(folder, "Where is my parcel?", top=1)) == 2


def test_another_model_is_refused(folder):
    assert len(sts.search(folder, QUERY, model=sts.load("instant", max_characters=50))) == 2
    with pytest.raises(ConfigError, match="was made with instant@2"):
        sts.search(folder, QUERY, model=MODEL)
    with pytest.raises(ConfigError, match="was made with instant@2"):
        sts.index(FAQ, folder, model=MODEL, add=True)


@pytest.mark.parametrize("name", ["index.json", "vectors.npy", "rows.parquet", "model/arrays.npz"])
@pytest.mark.parametrize(
    "damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:-9])]
)
def test_damage_is_named_and_mended_by_building_again(folder, name, damage):
    damage(folder / name)
    with pytest.raises(FormatError, match=name):
        sts.search(folder, QUERY)
    sts.index(FAQ, folder, model="instant")
    assert len(sts.search(folder, QUERY)) == 2


def test_a_newer_format_is_refused(folder):
    manifest = json.loads((folder / "index.json").read_bytes())
    (folder / "index.json").write_text(
        json.dumps(manifest | {"format_version": FORMAT_VERSION + 1})
    )
    with pytest.raises(FormatError, match="Upgrade sts"):
        sts.search(folder, QUERY)


def test_a_kill_leaves_the_old_index_whole(folder):
    def killed():
        np.save = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
        sts.index([QUERY], folder, add=True)

    child = multiprocessing.get_context("fork").Process(target=killed)
    child.start()
    child.join()
    assert child.exitcode == -signal.SIGKILL
    assert sorted(sts.search(folder, QUERY).index) == ["p", "q"]
    sts.index([QUERY], folder, add=True)
    assert [path.name for path in folder.parent.iterdir()] == ["faq"]


def test_a_folder_of_other_things_is_not_replaced(tmp_path):
    MODEL.save(tmp_path / "run" / "model")
    with pytest.raises(StsError, match="holds other files, such as model"):
        sts.index(FAQ, tmp_path / "run", model=MODEL)
