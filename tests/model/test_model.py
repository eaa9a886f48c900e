import json
import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import BaseEstimator

import sts
from sts.data.loading import load_sets
from sts.errors import ConfigError, FormatError, StsError
from sts.learners.state import storable
from sts.model import READY_FOLDER, READY_MODELS, editions
from sts.model.model import model_checksum
from sts.model.storage import without_folders
from tests.model.small_models import small_model

PAIRS = [("A dog runs home.", "The dog is running."), ("It rains.", "Shares fell by 3%.")]
SHIPPED = [edition for name in READY_MODELS for edition in editions(name)]


@pytest.fixture
def saved(tmp_path):
    small_model().save(tmp_path / "run" / "model")
    return tmp_path / "run" / "model"


def test_a_saved_model_is_found_and_gives_the_same(saved):
    model = small_model()
    for reference in (saved, str(saved), saved.parent):
        loaded = sts.load(reference)
        np.testing.assert_array_equal(loaded.predict(PAIRS), model.predict(PAIRS))
    assert loaded.explain(*PAIRS[0]) == model.explain(*PAIRS[0])
    np.testing.assert_array_equal(loaded.interval([2.5]), model.interval([2.5]))


@pytest.mark.parametrize("reference", ["fsat", "", "."])
def test_an_unknown_model_names_the_choices(reference, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ConfigError, match=r"one of balanced, .*best, basic"):
        sts.load(reference)


def test_a_ready_name_wins_over_a_folder_with_a_warning(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    replace(small_model(), threshold=1.0).save("basic")
    assert sts.load("basic").threshold is None
    assert "./basic" in caplog.text
    assert sts.load("./basic").threshold == 1.0


def test_similarity_keeps_a_model_until_its_folder_changes(saved):
    assert sts.similarity("x", "x", model=saved) == 5
    (saved / "arrays.npz").unlink()
    assert sts.similarity("x", "x", model=saved) == 5
    replace(small_model(), scale=type(small_model().scale)(0, 9)).save(saved)
    assert sts.similarity("x", "x", model=saved) == 9


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("arrays.npz", lambda data: data[:-9], "damaged"),
        ("manifest.json", lambda data: data[:-9], "damaged"),
        ("manifest.json", lambda data: data.replace(b"10000", b"20000"), "edited"),
        ("manifest.json", lambda data: data.replace(b'_version": 3', b'_version": 99'), "Upgrade"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(saved, file, change, message):
    (saved / file).write_bytes(change((saved / file).read_bytes()))
    with pytest.raises(FormatError, match=message):
        sts.load(saved)


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json"])
def test_saving_replaces_nothing_but_a_model(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(StsError, match=name):
        small_model().save(tmp_path)
    assert (tmp_path / name).read_text() == "{}"


def test_intervals_take_the_conformal_rank():
    model = replace(small_model(), residuals=np.arange(1, 10) / 10)
    np.testing.assert_allclose(model.interval([2.0, 4.9], 0.75), [[1.2, 4.1], [2.8, 5.0]])
    # Nine errors cannot vouch for 95%.
    np.testing.assert_array_equal(model.interval([2.0], 0.95), [[0], [5]])
    with pytest.raises(ConfigError, match="sts train"):
        replace(model, residuals=None).interval([2.0])


def test_intervals_cover_new_pairs_of_the_same_kind():
    sets = load_sets(["sample"])
    gold = np.concatenate([each.gold for each in sets])
    scores = small_model().predict([pair for each in sets for pair in each.pairs])
    low, high = small_model().interval(scores, 0.8)
    assert 0.68 < np.mean((low <= gold) & (gold <= high)) < 0.92


@pytest.mark.parametrize("value", [np.inf, np.nan])
def test_a_prediction_that_is_not_finite_is_an_error(value):
    class Broken:
        def predict(self, table):
            return np.full(len(table), value)

    with pytest.raises(StsError, match=f"learner Broken predicted {value}"):
        replace(small_model(), learner=Broken()).predict(PAIRS)


def test_the_checksum_follows_a_users_code(saved, monkeypatch):
    @storable("constant")
    class Constant(BaseEstimator):
        def predict(self, table):
            return np.ones(len(table))

        def fitted_state(self):
            return {}

    assert model_checksum(sts.load(saved)) == model_checksum(sts.load(saved))
    model = replace(small_model(), learner=Constant())
    before = model_checksum(model)
    monkeypatch.setattr(Constant, "predict", lambda self, table: np.zeros(len(table)))
    assert model_checksum(model) != before


def test_a_stream_reads_pairs_only_as_they_are_needed():
    pairs = iter([("a", "a"), ("a", "")] * 6_000)
    scores = small_model().stream(pairs, 12_000, workers=1)
    assert next(scores) == 5
    assert len(list(pairs)) == 11_500
    assert list(scores) == [0, 5] * 249 + [0]


def test_paths_lose_their_folders():
    given = {"train": ["/home/ann/a.csv", "sts2012/MSRpar"], "sets": {"/a/x": 1, "/b/x": 2}}
    expected = {"train": ["a.csv", "sts2012/MSRpar"], "sets": {"x #1": 1, "x #2": 2}}
    assert without_folders(given) == expected


@pytest.mark.parametrize("name", SHIPPED)
def test_a_ready_model_is_small_portable_and_current(name):
    folder = READY_FOLDER / name
    # The wheel holds every edition. Together they take 9.2 MB.
    assert sum(path.stat().st_size for path in READY_FOLDER.glob("*/*")) < 9.5e6
    manifest = (folder / "manifest.json").read_text(encoding="utf-8")
    assert not re.search(r'["=\[](/|~|[A-Z]:\\)', manifest)
    model = sts.load(name)
    assert model.features.columns == json.loads(manifest)["columns"]
    assert model.residuals is not None
    assert model.background is not None


def test_the_basic_model_needs_no_download_and_behaves(empty_cache, monkeypatch):
    monkeypatch.delenv("STS_MIRROR", raising=False)

    def score(first, second):
        return sts.similarity(first, second, model="basic")

    assert score("x", "x") == score("", "") == score(" café’s", "cafe\u0301's") == 5
    assert score("", "rain") == 0
    assert score(*PAIRS[0]) == score(*PAIRS[0][::-1]) > score(*PAIRS[1])
    train = "Поезд опоздал на час"
    assert score(train, "Поезд опоздал на целый час") > score(train, "Кошка спит дома") + 1
    assert not list(empty_cache.rglob("*.sqlite"))
