from dataclasses import replace
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsRegressor

from sts.config import load_spec
from sts.data.pairs import UNIT_SCALE, Scale
from sts.errors import ConfigError, FormatError
from sts.features import FeatureGroup
from sts.features.feature_set import FeatureSet
from sts.runner import run
from sts.runner.fitting import fold_groups
from sts.runner.folder import load_record, save_record
from sts.runner.protocol import name_sets
from sts.runner.run_data import RunData


@pytest.fixture(scope="module")
def spec():
    return load_spec(["learner=linear"])


class Memory(FeatureGroup):
    """Gives away the label of any pair that it was fitted on."""

    learns = True
    fits: ClassVar[list] = []

    def columns(self):
        return ["memory"]

    def fit(self, pairs, gold=None):
        self.seen_ = {frozenset(pair): score for pair, score in zip(pairs, gold, strict=True)}
        self.fits.append(len(pairs))
        return self

    def compute(self, pairs):
        return [[self.seen_.get(frozenset((a.raw, b.raw)), len(a.raw) % 5)] for a, b in pairs]


class Pretrained(FeatureGroup):
    def columns(self):
        return ["length"]

    def trained_on(self):
        return ("sample/news",)

    def compute(self, pairs):
        return [[len(a.text) + len(b.text)] for a, b in pairs]


def test_test_labels_change_no_prediction(spec):
    shuffled = tuple(replace(each, gold=each.gold[::-1]) for each in spec.test)
    first, second = run(replace(spec, augment=0.1)), run(replace(spec, augment=0.1, test=shuffled))
    pd.testing.assert_series_equal(
        first.predictions["prediction"], second.predictions["prediction"]
    )
    assert first.metrics.values["pearson/weighted_mean"] > 0.5
    assert second.metrics.values["pearson/weighted_mean"] < 0.3


def test_per_set_uses_a_sets_own_training_pairs_and_the_pool_for_the_rest(spec):
    captions, news, _ = spec.train
    record = run(replace(spec, train=(captions, news), protocol="per_set"))
    assert [each.model for each in record.test_sets] == ["captions", "news", "pooled"]
    alone = run(replace(spec, train=(news,), test=spec.test[1:2]))
    assert record.metrics.values["pearson/news"] == alone.metrics.values["pearson/news"]
    assert record.models["pooled"].training["pairs"] == 180


def test_folds_hide_a_pair_and_its_repeats_from_groups_that_learn(spec):
    news = spec.train[1]
    mirrored = replace(news, name="again", pairs=tuple(pair[::-1] for pair in news.pairs))
    Memory.fits.clear()
    features = FeatureSet({"memory": Memory()})
    record = run(replace(spec, train=(news, mirrored), features=features, evaluate="cv"))
    assert abs(record.metrics.values["cv/pearson"]) < 0.4
    assert Memory.fits == [144] * 5
    assert (record.predictions, record.models) == (None, {})


def test_a_pair_in_two_of_the_users_groups_ties_them(spec):
    pairs = (("a", "b"), ("c", "d"), ("B!", "A"), ("e", "f"), ("g", "h"))
    grouped = replace(spec.train[0], pairs=pairs, groups=("q1", "q1", "q2", "q2", "q3"))
    assert fold_groups([grouped]).tolist() == [0, 0, 0, 0, 1]


def test_rewrites_go_with_their_originals_and_are_never_scored(spec):
    augmented = replace(spec, augment=0.5, evaluate="cv")
    data = RunData.prepare(augmented)
    part = data.training_rows(data.assignments[-1]).take(np.arange(0, 270, 2))
    originals = {text for pair in part.extracted.pairs for text in pair}
    assert len(part.rewrites.gold) > 20
    assert {first for first, _ in part.rewrites.extracted.pairs} <= originals
    assert len(run(augmented).out_of_fold) == 270


def test_unscored_pairs_are_predicted_but_not_evaluated(spec):
    news = spec.test[1]
    blanked = replace(news, gold=np.where(np.arange(len(news)) < 10, np.nan, news.gold))
    record = run(replace(spec, test=(blanked,)))
    assert record.predictions["prediction"].notna().sum() == 45
    expected = run(replace(spec, test=(blanked.scored(),))).metrics.values["pearson/news"]
    assert record.metrics.values["pearson/news"] == pytest.approx(expected)


def test_predictions_come_back_on_the_test_sets_scale(spec):
    percent = replace(spec.test[0], gold=spec.test[0].gold * 20, scale=Scale(0, 100))
    scaled = run(replace(spec, test=(percent,))).predictions["prediction"]
    np.testing.assert_allclose(scaled, 20 * run(spec).predictions["prediction"][:45])


def test_yes_no_labels_give_accuracy_and_f1(spec):
    def yes_no(sets):
        return tuple(replace(s, gold=(s.gold > 2.5).astype(float), scale=UNIT_SCALE) for s in sets)

    record = run(replace(spec, train=yes_no(spec.train), test=yes_no(spec.test)))
    assert 0 < record.models["pooled"].threshold < 1
    assert record.metrics.values["accuracy/news"] > 0.6
    assert record.metrics.values["f1/news"] > 0.6


def test_test_pairs_seen_in_training_are_counted(spec):
    record = run(replace(spec, train=(*spec.train, spec.test[0].select(np.arange(45) < 7))))
    assert [each.overlap for each in record.test_sets] == [7, 0, 0]


def test_a_model_is_not_tested_on_what_it_was_pretrained_on(spec):
    leaky = replace(spec, features=FeatureSet({"encoder": Pretrained()}))
    with pytest.raises(ConfigError, match=r"45 of sample/news.*allow_leak=true"):
        run(leaky)
    assert run(replace(leaky, allow_leak=True)).leaks == {"sample/news": 45}
    assert run(replace(leaky, test=leaky.test[:1])).leaks == {}


def test_too_many_subsets_are_refused_before_any_feature(empty_cache):
    with pytest.raises(ConfigError, match="max_subset_size"):
        run(load_spec(["experiment=basic", "learner=two_phase"]))
    assert not empty_cache.exists()


def test_set_names_are_distinct_and_safe(spec):
    sources = [("headlines", "sts2013/headlines"), ("headlines", "sts2014/headlines")]
    sources += [("pooled", "pooled.csv"), ("my (1), é", "my (1), é.csv")]
    sets = [replace(spec.test[0], name=name, source=source) for name, source in sources]
    assert list(name_sets(sets)) == ["sts2013.headlines", "sts2014.headlines", "pooled_2", "my_1_é"]


def test_a_record_survives_its_folder(spec, tmp_path):
    record = run(replace(spec, evaluate="both", protocol="per_set"))
    save_record(record, tmp_path)
    loaded = load_record(tmp_path)
    assert (loaded.metrics, loaded.test_sets) == (record.metrics, record.test_sets)
    pd.testing.assert_frame_equal(loaded.out_of_fold, record.out_of_fold)
    news = record.predictions[record.predictions["dataset"] == "news"]
    again = loaded.models["news"].predict(zip(news["text_a"], news["text_b"], strict=True))
    np.testing.assert_allclose(again, news["prediction"], atol=1e-9)

    (tmp_path / "tables" / "predictions.parquet").write_bytes(b"torn")
    with pytest.raises(FormatError, match="damaged"):
        load_record(tmp_path)
    (tmp_path / "run.json").write_text('{"format_version": 99}')
    with pytest.raises(FormatError, match="Upgrade"):
        load_record(tmp_path)


def test_a_foreign_learner_runs_but_is_not_pickled(spec, tmp_path, caplog):
    save_record(run(replace(spec, learner=KNeighborsRegressor())), tmp_path)
    assert "No model is saved" in caplog.text
    assert not (tmp_path / "model").exists()


@pytest.mark.real
@pytest.mark.parametrize(
    ("year", "expected"),
    [
        (2012, {"weighted_mean": 0.4356, "pooled": 0.3110, "pooled_normalised": 0.6732}),
        (2014, {"weighted_mean": 0.5067}),
        (2016, {"weighted_mean": 0.5133, "question-question": 0.0384}),
    ],
)
def test_the_baseline_gives_the_official_figures(year, expected):
    overrides = [f"data=sts{year}", "features=baseline", "workers=1"]
    values = run(load_spec(overrides)).metrics.values
    assert {name: values[f"pearson/{name}"] for name in expected} == pytest.approx(
        expected, abs=6e-5
    )
