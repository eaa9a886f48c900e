import json
from dataclasses import replace

import pytest

from sts.config import load_spec
from sts.runner import run
from sts.runner.augmentation import rewrite_set
from sts.runner.folder import load_record, save_record

QUICK = ["learner=linear", "features.groups=[length]", "data.train=[sample-train/news]"]


@pytest.fixture(scope="module")
def spec():
    return load_spec([*QUICK, "data.test=[sample/news,sample/captions]"])


@pytest.fixture(scope="module")
def clean(spec):
    return run(spec)


def with_test_pairs(spec, pairs):
    news, captions = spec.test
    return replace(spec, test=(replace(news, pairs=(*pairs, *news.pairs[len(pairs) :])), captions))


def test_a_clean_run_has_no_mark(clean):
    assert clean.contamination is None
    assert "contaminated" not in clean.metrics.values


def test_swapped_and_recased_training_pairs_contaminate_their_set_alone(spec, tmp_path):
    disguised = [(f" {b.upper()}", a.replace(" ", "  ")) for a, b in spec.train[0].pairs[:9]]
    save_record(run(with_test_pairs(spec, disguised)), tmp_path)
    reason = "the run was trained on 9 of the 45 pairs of sample/news"
    assert load_record(tmp_path).contaminated_sets() == {"news": reason}
    assert json.loads((tmp_path / "run.json").read_text())["contamination"] == reason
    assert json.loads((tmp_path / "metrics.json").read_text())["contaminated"] == 1


def test_pairs_made_by_augmentation_count_as_trained_on(spec):
    made = [each.pair for each in rewrite_set(spec.train[0], 1.0)[:5]]
    assert run(with_test_pairs(spec, made)).contamination is None
    assert "5 of the 45" in run(replace(with_test_pairs(spec, made), augment=1.0)).contamination


@pytest.mark.parametrize(
    ("train", "test", "overlap", "is_marked"),
    [
        (["sts2012-train/MSRpar", "sts2013/OnWN"], "sts2014/OnWN", 138, False),
        (["sts2012-train/MSRvid"], "sts2012/MSRvid", 20, False),
        (["sts2014/OnWN"], "sts2013/OnWN", 91, True),
        (["sts2014/OnWN"], "sts2014/OnWN", 750, True),
        (["sts2013/OnWN", "stsb/train"], "sts2014/images", 500, True),
        (["sts2012/mine.csv"], "sts2014/OnWN", 138, True),
        (["mine.csv"], "theirs.csv", 15, False),
        (["mine.csv"], "theirs.csv", 16, True),
    ],
)
def test_official_protocols_and_chance_overlap_pass(clean, train, test, overlap, is_marked):
    record = replace(
        clean,
        train_sets=tuple(replace(clean.train_sets[0], source=source) for source in train),
        test_sets=(replace(clean.test_sets[0], source=test, scored_pairs=750, overlap=overlap),),
    )
    assert bool(record.contamination) == is_marked


def test_a_pretrained_models_leak_contaminates_the_figures_that_it_touches(clean):
    leaked = replace(clean, leaks={"sample-train/news": 30}, out_of_fold=clean.predictions)
    assert leaked.contaminated_sets("test") == {}
    assert "a pretrained model was trained on 30" in leaked.contaminated_sets("cv")["news"]
    assert leaked.contamination
