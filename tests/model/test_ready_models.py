import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest

import sts
from experiments import cards, ready_models
from experiments.calibration import TrainingTable, calibrated
from experiments.ready_models import PAGE, next_edition, thin
from sts.config import load_spec
from sts.data.loading import load_sets
from sts.features.feature_set import FeatureSet
from sts.learners.svr.kernel import Expansion
from sts.model import READY_FOLDER, READY_MODELS, editions
from tests.model.small_models import small_model


def test_a_build_fits_its_groups_once_and_counts_only_unseen_pairs(tmp_path, monkeypatch, capsys):
    def counted(*arguments, **offered):
        fits.append(1)
        return fit_table(*arguments, **offered)

    fits, fit_table, edition = [], FeatureSet.fit_table, next_edition("basic")
    monkeypatch.setattr(FeatureSet, "fit_table", counted)
    data = "--train sample-train/questions sample/news --test sample/news sample/captions"
    command = ["", "basic", "--output", str(tmp_path), "--sample", "0", *data.split()]
    monkeypatch.setattr(sys, "argv", command)
    monkeypatch.setattr(ready_models, "log_to_stderr", lambda: None)
    ready_models.main()
    card = capsys.readouterr().out
    assert "left out as seen: 45." in card
    assert "| Test set | captions | all |" in card
    assert f"### `{edition}`" in (tmp_path / "models.md").read_text(encoding="utf-8")
    model = sts.load(tmp_path / edition)
    assert (len(fits), len(model.residuals), len(model.calibration.ratios)) == (1, 135, 135)
    frozen = load_spec([f"experiment={edition}"], tmp_path / "conf")
    assert frozen.features.columns == model.features.columns
    with pytest.raises(SystemExit):
        ready_models.main()
    assert "--replace" in capsys.readouterr().err


def test_the_next_edition_follows_the_released_ones(tmp_path, monkeypatch):
    (tmp_path / "SHA256SUMS").write_text("0  basic@9/arrays.npz\n0  basic@10/arrays.npz\n")
    shutil.copytree(READY_FOLDER / "basic@1", tmp_path / "basic@11")
    monkeypatch.setattr(ready_models, "READY_FOLDER", tmp_path)
    assert [next_edition(name) for name in ("basic", "new")] == ["basic@11", "new@1"]


def test_calibration_leaves_out_the_corpora_of_a_genre_together():
    sets = load_sets(["sample-train"])
    sets = [replace(s, name=n) for s, n in zip(sets, ("MSRvid", "images", "other"), strict=True)]
    # The one feature tells the genre, and so the label to a learner that has seen the genre.
    is_caption = np.repeat([1.0, 1.0, 0.0], 90)
    table = TrainingTable(is_caption[:, None], 1 + 3 * is_caption, np.arange(270))
    assert np.quantile(calibrated(small_model(), sets, table).residuals, 0.1) == pytest.approx(3)


def test_a_card_marks_seen_corpora_and_leaves_them_out_of_the_gain(workspace):
    sets = ["{name: own, test: [sample/news]}", "{name: new, test: [new.tsv], scale: [0, 5]}"]
    (workspace / "suite.yaml").write_text(f"tasks: [{', '.join(sets)}]")
    (pairs,) = load_sets(["sample/captions"])
    rows = (f"{a}!\tSo {b}\t{gold}\n" for (a, b), gold in zip(pairs.pairs, pairs.gold, strict=True))
    (workspace / "new.tsv").write_text("".join(rows), encoding="utf-8")
    lines = cards.on_other_corpora(small_model(), "small@1", 30, "suite.yaml", "basic@1")
    _, header, _, own, baseline, gain = (line.strip("| ").split(" | ") for line in lines)
    assert header[1:] == ["own†", "new", "unseen"]
    assert gain[2] == gain[3]
    assert float(gain[3]) == pytest.approx(float(own[2]) - float(baseline[2]), abs=2e-3)


def test_thinning_keeps_the_function():
    generator = np.random.default_rng(0)
    points, unseen = generator.normal(size=(2, 1000, 5))
    full = Expansion(points, generator.normal(size=1000), 2.0, 0.1)
    thinned = thin(full, 300)
    assert len(thinned.points) == 300
    assert np.abs(thinned(unseen) - full(unseen)).mean() < 0.01 * full(unseen).std()


def test_each_edition_has_a_card_and_a_new_one_goes_above_the_older():
    page = PAGE.read_text(encoding="utf-8")
    for edition in (each for name in READY_MODELS for each in editions(name)):
        assert f"<!-- figures: {edition} -->\n- Learned from" in page
    for edition, card in ("fast@99", "stale"), ("new@1", "a new model"), ("fast@99", "rewritten"):
        page = cards.with_card(page, edition, card)
    assert "stale" not in page
    order = ["\n## `fast`", "rewritten", "### `fast@1`", "\n## `new`", "a new model"]
    assert sorted(order, key=page.index) == order
