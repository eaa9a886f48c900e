from typing import ClassVar

import numpy as np
import pytest

from sts.errors import ResourceError, StsError
from sts.features import FeatureGroup, chunks
from sts.features.extraction import Extractor
from sts.features.surface.overlap import LemmaOverlap
from sts.features.surface.rouge import Rouge
from sts.parallel.executor import Processes
from sts.text.parsing import unparsed

PAIRS = [("a b", "c"), ("c", "a b"), ("dd", "e"), ("a b", "c")]


class Lengths(FeatureGroup):
    computed: ClassVar[list] = []
    resource = "first"

    def __init__(self, factor=1.0):
        self.factor = factor

    def columns(self):
        return ["length"]

    def resources(self):
        return {"lexicon": self.resource}

    def compute(self, pairs):
        if any(a.text == "stop" for a, _ in pairs):
            raise KeyboardInterrupt
        self.computed.extend((a.raw, b.raw) for a, b in pairs)
        return np.array([[self.factor * (len(a.text) + len(b.text))] for a, b in pairs])


@pytest.fixture(autouse=True)
def fresh(empty_cache):
    Lengths.computed.clear()


def extract(pairs=PAIRS, group=None, **options):
    return Extractor(**options).extract({"lengths": group or Lengths()}, pairs)["lengths"][:, 0]


def test_each_distinct_pair_is_computed_once_ever():
    assert extract().tolist() == [4, 4, 3, 4]
    assert extract([("x", "y"), *PAIRS]).tolist() == [2, 4, 4, 3, 4]
    assert sorted(Lengths.computed) == [("a b", "c"), ("dd", "e"), ("x", "y")]


def test_the_key_holds_parameters_version_and_resources(monkeypatch):
    extract()
    assert extract(group=Lengths(factor=2)).tolist() == [8, 8, 6, 8]
    for attribute, value in [("version", 2), ("resource", "second")]:
        Lengths.computed.clear()
        monkeypatch.setattr(Lengths, attribute, value)
        extract()
        assert len(Lengths.computed) == 2


def test_nothing_is_stored_with_the_cache_off(empty_cache):
    extract(cache=False)
    assert not empty_cache.exists()


def test_finished_chunks_survive_an_interruption(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_SIZE", 2)
    with pytest.raises(KeyboardInterrupt):
        extract([*PAIRS, ("stop", "z")])
    Lengths.computed.clear()
    extract()
    assert Lengths.computed == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content.replace(np.float64(3).tobytes(), np.float64(9).tobytes()),
        lambda content: content[: len(content) // 2 + 7],
        lambda content: b"not a database" * 100,
    ],
    ids=["one value", "cut short", "overwritten"],
)
def test_damage_is_noticed_and_mended(empty_cache, damage):
    extract()
    (path,) = empty_cache.glob("features/*.sqlite")
    path.write_bytes(damage(path.read_bytes()))
    Lengths.computed.clear()
    assert extract().tolist() == [4, 4, 3, 4]
    assert ("dd", "e") in Lengths.computed


def test_an_unusable_cache_folder_is_named(empty_cache):
    empty_cache.write_text("a file in the folder's place")
    with pytest.raises(ResourceError, match="STS_CACHE"):
        extract()


def test_a_value_that_is_not_finite_names_its_group_and_pair():
    with pytest.raises(StsError, match=r"lengths gave nan in column length for 'a b' and 'c'"):
        extract(group=Lengths(factor=float("nan")))


def test_workers_give_the_same_values(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_SIZE", 7)
    pairs = [(f"the {n} red cars", f"{n % 3} red car") for n in range(30)]
    here, there = (
        Extractor(cache=False, executor=executor).extract({"rouge": Rouge()}, pairs)["rouge"]
        for executor in (None, Processes(2))
    )
    np.testing.assert_array_equal(here, there)


@pytest.mark.real
def test_parses_are_kept_only_with_the_cache_on():
    pairs = [("A private remark.", "Another one.")]
    Extractor(cache=False).extract({"lemma": LemmaOverlap()}, pairs)
    assert len(unparsed(pairs[0])) == 2
    Extractor().extract({"lemma": LemmaOverlap()}, pairs)
    assert unparsed(pairs[0]) == []
