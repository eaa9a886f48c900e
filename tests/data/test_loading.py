# ruff: noqa: F401 (fixtures are imported by name)
from pathlib import Path

import numpy as np
import pytest
import yaml

from sts.data.loading import list_sets, load_sets
from sts.data.overlap import count_overlap, pair_key
from sts.data.sets import DATA_SETS
from sts.data.tables.layout import Layout
from sts.data.tables.reading import read_pairs
from sts.errors import DataError
from sts.fetch.lookup import obtain
from tests.fetch.loopback import needs_mirror, only_loopback

CONFIGS = sorted((Path(__file__).parents[2] / "conf/data").glob("*.yaml"))

# Each set's scored pairs, and how many of them are in the STS Benchmark's training split.
OFFICIAL = {
    "sts2012": "MSRpar 750 503, MSRvid 750 500, SMTeuroparl 459 0, OnWN 750 0, SMTnews 399 0",
    "sts2013": "FNWN 189 0, headlines 750 597, OnWN 561 0",
    "sts2014": "deft-forum 450 450, deft-news 300 300, headlines 750 613, images 750 498, "
    "OnWN 750 0, tweet-news 750 0",
    "sts2015": "answers-forums 375 0, answers-students 750 0, belief 375 0, headlines 750 599, "
    "images 750 503",
    "sts2016": "answer-answer 254 0, headlines 249 197, plagiarism 230 0, postediting 244 0, "
    "question-question 209 0",
    "sts2017": "track5.en-en 250 0",
    "stsb": "stsb-train 5749 5749, stsb-dev 1500 8, stsb 1379 12",
}


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.stem)
def test_configs_name_declared_sets_and_never_train_on_a_test_set(path):
    def expand(references):
        found = [
            {name for name in DATA_SETS if reference in (name, name.partition("/")[0])}
            for reference in references
        ]
        assert all(found)
        return set().union(*found)

    config = yaml.safe_load(path.read_text())
    assert config["name"] == path.stem
    assert not expand(config["train"]) & expand(config["test"])


def test_the_sample_needs_no_download(empty_cache):
    sets = load_sets(["sample-train", "sample/news"])
    assert [each.name for each in sets] == ["captions", "news", "questions", "news"]
    assert all(each.rows[0] == 2 and 0 <= each.gold.min() < each.gold.max() <= 5 for each in sets)
    assert {entry.name.split("/")[0] for entry in list_sets() if entry.cached} == {
        "sample",
        "sample-train",
    }


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("sts2014/image", "Did you mean sts2014/images"),
        ("STSB", "Did you mean stsb"),
        ("belief", "Did you mean sts2015/belief"),
        ("answers.csv", "neither a file nor a named data set.*sts2012-train"),
        ("sts2013/SMT", "not public.*STS.input.SMT.txt"),
    ],
)
def test_unknown_references_are_explained(reference, message):
    with pytest.raises(DataError, match=message):
        load_sets([reference])


def test_a_layout_applies_to_files_alone(tmp_path):
    (tmp_path / "mine.csv").write_text("x,y,z\nA cat.,A dog.,30\n")
    layout = Layout(columns=["y", "x"], scale="0-100")
    mine, sample = load_sets([str(tmp_path / "mine.csv"), "sample/news"], layout)
    assert (mine.name, mine.pairs, mine.scale) == ("mine", (("A dog.", "A cat."),), (0, 100))
    assert sample.scale == (0, 5)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (("A cat.", "a DOG!"), ("A dog", "a cat"), True),
        (("it's 4_2\x00", "a"), ("It’s 4–2", "a"), True),
        (("café", "Straße"), ("CAFE\u0301", "STRASSE"), True),
        (("Поезд", "час"), ("Город", "дом"), False),
        (("?!", "+++"), ("...", "--"), False),
        (("❤️", "a"), ("☀️", "a"), False),
        (("कि", "a"), ("का", "a"), False),
        (("ab", "c"), ("a", "bc"), False),
    ],
)
def test_pair_key(one, other, same):
    assert (pair_key(one) == pair_key(other)) is same


@pytest.mark.real
@needs_mirror
@pytest.mark.parametrize("collection", OFFICIAL)
def test_sizes_and_overlap_are_the_official_ones(collection):
    (train,) = load_sets(["stsb/train"])
    found = [
        f"{each.name} {len(each.scored())} {count_overlap(each.scored().pairs, train.pairs)}"
        for each in load_sets([collection])
    ]
    assert ", ".join(found) == OFFICIAL[collection]


@pytest.mark.real
@needs_mirror
def test_texts_are_kept_exactly():
    news, glosses = load_sets(["sts2014/deft-news", "sts2012/OnWN"])
    assert all(
        text_a != text_a.strip() or text_b != text_b.strip() for text_a, text_b in news.pairs
    )
    assert glosses.semeval_output == "STS.output.surprise.OnWN.txt"


@pytest.mark.real
@needs_mirror
@pytest.mark.parametrize(
    "reference",
    [
        "sts2012/MSRpar",
        "sts2012/OnWN",
        "sts2015/belief",
        "sts2016/plagiarism",
        "sick/test",
        "mrpc/test",
    ],
)
def test_an_official_file_given_by_path_reads_as_its_declaration(reference):
    resource = DATA_SETS[reference].files
    by_path = read_pairs(obtain(resource) / resource.files[0].name)
    (declared,) = load_sets([reference])
    assert by_path.checksum == declared.checksum
    assert (by_path.scale, by_path.semeval_output) == (declared.scale, declared.semeval_output)
    assert np.array_equal(by_path.rows, declared.rows)
