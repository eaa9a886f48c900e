"""A damaged cache entry is noticed and made again. A damaged model is refused."""

import random

import pytest

from sts.errors import FormatError
from sts.features.extraction import Extractor
from sts.features.surface.rouge import Rouge
from sts.model.model import load_model
from sts.storage.blobs import BlobStore
from sts.text import parsing
from tests.faults.children import at_once
from tests.faults.disk import DAMAGE, flip, rot

ENTRIES = {b"key %d" % number: b"value %d" % number * 5 for number in range(200)}


def test_each_file_of_a_resource_or_index(entry, damage, empty_cache, caplog):
    assert entry()
    for path in list(empty_cache.glob("resources/words-*/*")):
        if path.name == ".manifest.json" and damage is flip:
            flip(path, 0)  # Further in, a flip might hit a time of change, and be harmless.
        else:
            damage(path)
        caplog.clear()
        assert entry()
        assert "damaged" in caplog.text


@pytest.mark.parametrize("entry", ["index"], indirect=True)
def test_rot_is_found_at_once_in_a_small_file_and_on_request_in_a_large_one(
    entry, empty_cache, sts_cli
):
    entry()
    (folder,) = empty_cache.glob("resources/words-*")
    rot(folder / "words.txt")
    assert entry()
    assert sts_cli("fetch", "--verify").out == f"{folder.name}: intact\n"
    rot(folder / "numbers.npy")
    assert f"{folder.name}: damaged" in sts_cli("fetch", "--verify").out
    assert entry()


def test_the_feature_cache(damage, empty_cache, monkeypatch):
    pairs = [(f"the {number} red cars", f"{number % 3} red car") for number in range(60)]

    def extract():
        return Extractor().extract({"rouge": Rouge()}, pairs)["rouge"].tolist()

    right = extract()
    damage(*empty_cache.glob("features/*.sqlite"))
    assert extract() == right
    monkeypatch.setattr(Rouge, "compute", lambda *_: pytest.fail("it was not stored again"))
    assert extract() == right


@pytest.mark.real
def test_the_parse_cache(damage, tmp_path, monkeypatch):
    monkeypatch.setattr(parsing, "cache_dir", lambda: tmp_path)
    texts = [f"{number} men play." for number in range(12)]
    right = parsing.parse_texts(texts, keep=True)
    damage(*tmp_path.glob("parses/*.sqlite"))
    assert parsing.parse_texts(texts, keep=True) == right
    assert parsing.unparsed(texts) == []


def test_no_flipped_bit_makes_a_store_fail_or_lie(tmp_path):
    store = BlobStore(tmp_path / "values.sqlite")
    store.put(ENTRIES)
    whole, chance = store.path.read_bytes(), random.Random(0)
    # The file's header and schema, the head of each page, and a sample of the rest.
    heads = [page + offset for page in range(0, len(whole), 4096) for offset in range(12)]
    for position in [*range(112), *range(3950, 4096), *heads, *range(4096, len(whole), 97)]:
        store.path.write_bytes(whole)
        flip(store.path, position, chance.randrange(8))
        # A key that is out of order can hide its neighbours, so mending may take a few rounds.
        for _ in range(5):
            stored = store.get(ENTRIES)
            assert stored.items() <= ENTRIES.items(), position
            if stored == ENTRIES:
                break
            store.put({key: value for key, value in ENTRIES.items() if key not in stored})
        assert stored == ENTRIES, position


def test_a_store_that_is_damaged_while_several_use_it(tmp_path):
    store = BlobStore(tmp_path / "values.sqlite")

    def use_and_spoil():
        for damage in [*DAMAGE.values()] * 4:
            store.put(ENTRIES)
            assert store.get(ENTRIES).items() <= ENTRIES.items()
            try:
                damage(store.path)
            except (FileNotFoundError, IndexError):
                continue  # Another was quicker.

    assert at_once(use_and_spoil) == [None] * 4
    store.put(ENTRIES)
    assert store.get(ENTRIES) == ENTRIES


@pytest.mark.parametrize("name", ["manifest.json", "arrays.npz"])
def test_a_damaged_model_is_refused(records, tmp_path, damage, name):
    records[0].models["pooled"].save(tmp_path)
    damage(tmp_path / name)
    with pytest.raises(FormatError, match=name):
        load_model(tmp_path)
