"""Intervals keep their level, and are narrower where the errors are smaller."""

import json
from dataclasses import replace

import numpy as np
import pytest

import sts
from sts.data.pairs import Scale
from sts.errors import FormatError
from sts.model.calibration import Calibration
from tests.compatibility.released import FORMAT_1
from tests.model.small_models import small_model

SCALE = Scale(0, 10)


def pairs(generator, count):
    """Scores, and labels that are five times as noisy in the middle of the scale as at its ends."""
    scores = generator.uniform(*SCALE, count)
    return scores, scores + generator.normal(0, 1.5 - 0.24 * np.abs(scores - 5))


@pytest.mark.parametrize("count", [20, 50, 500])
def test_the_level_holds_with_any_number_of_pairs(count):
    generator, inside = np.random.default_rng(0), []
    for _ in range(300):
        calibration = Calibration.fit(*pairs(generator, count), SCALE)
        scores, gold = pairs(generator, 200)
        inside.append(np.abs(gold - scores) <= calibration.margins(scores, 0.9))
    assert 0.89 < np.mean(inside) < 0.92


def test_intervals_are_narrower_where_the_errors_are_smaller():
    calibration = Calibration.fit(*pairs(np.random.default_rng(0), 5_000), SCALE)
    low, middle, high = calibration.margins(np.array([0.5, 5, 9.5]), 0.9)
    assert max(low, high) < middle / 2


def test_a_weight_counts_as_repeats_do():
    scores, errors = np.full(100, 5.0), np.repeat([1.0, 2.0], [95, 5])
    for weights, expected in (None, 1), (np.repeat([1.0, 19.0], [95, 5]), 2):
        calibration = Calibration.fit(scores, scores + errors, SCALE, weights)
        assert calibration.margins(scores[:1], 0.9) == pytest.approx(expected, rel=0.2)


def test_a_faultless_model_has_no_width_unless_its_pairs_are_too_few():
    scores = np.linspace(*SCALE, 20)
    calibration = Calibration.fit(scores, scores, SCALE)
    assert not calibration.margins(scores, 0.9).any()
    assert np.isinf(calibration.margins(scores, 0.99)).all()


def test_a_run_gives_varying_widths_until_its_residuals_are_replaced():
    model, scores = small_model(), np.array([1.5, 2.5, 3.5, np.nan])
    low, high = model.interval(scores, 0.5)
    assert np.ptp((high - low)[:3]) > 0.01
    assert np.isnan([low[3], high[3]]).all()
    assert replace(model, threshold=1.0).calibration is model.calibration
    assert replace(model, residuals=model.residuals / 2).calibration is None


@pytest.mark.parametrize("name", ["fast@1", "best@1", "basic@1", FORMAT_1 / "run"])
def test_a_released_model_keeps_its_one_width(name):
    model, scores = sts.load(name), np.array([2.0, 2.5, 3.0])
    margin = model.residuals[int(np.ceil((len(model.residuals) + 1) * 0.6)) - 1]
    np.testing.assert_array_equal(model.interval(scores, 0.6), [scores - margin, scores + margin])


def test_a_newer_format_is_refused():
    model = small_model()
    with pytest.raises(FormatError, match="Upgrade"):
        Calibration.restore(model.calibration.export() | {"format": 99}, model.residuals)


def test_explain_and_score_give_the_same_interval(tmp_path, sts_cli):
    small_model().save(tmp_path / "own")
    given = ("--model", tmp_path / "own", "A dog runs home.", "The dog is running.")
    scored = json.loads(sts_cli("score", *given, "--interval", "--json").out)
    low, high = json.loads(sts_cli("explain", *given, "--json").out)["interval"]
    assert [scored["similarity_low"], scored["similarity_high"]] == [round(low, 4), round(high, 4)]
    printed = sts_cli("explain", *given, "--html", tmp_path / "why.html").out
    for text in (printed, (tmp_path / "why.html").read_text(encoding="utf-8")):
        assert f"{low:.2f} to {high:.2f}" in text
    assert small_model().explain("A dog.", None).interval is None
    assert replace(small_model(), residuals=None).explain("A dog.", "A cat.").interval is None
