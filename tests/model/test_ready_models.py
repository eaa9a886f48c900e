import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest

import sts
from experiments import cards, ready_models
from experiments.ready_models import PAGE, next_edition
from sts.config import load_spec
from sts.data.loading import load_sets
from sts.features.feature_set import FeatureSet
from sts.learners.svr.kernel import Expansion
from sts.model import READY_FOLDER, READY_MODELS, editions
from sts.runner.finishing import TrainingTable, calibrated, thin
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
    assert "| Test set | captions |\n" in card  # All the pairs of news were trained on.
    assert f"| `{edition}` | Words" in (tmp_path / "models.md").read_text(encoding="utf-8")
    model = sts.load(tmp_path / edition)
    assert (len(fits), len(model.residuals), len(model.calibration.ratios)) == (1, 135, 135)
    frozen = load_spec([f"experiment={edition}"], tmp_path / "conf")
    assert frozen.features.columns == model.features.columns
    with pytest.raises(SystemExit):
        ready_models.main()
    assert "--replace" in capsys.readouterr().err


@pytest.mark.real
def test_an_edition_that_reuses_the_last_one_holds_no_arrays(tmp_path):
    ready_models.build(
        next_edition("basic"), ready_models.Plan(), tmp_path / "new", tmp_path, reuse=True
    )
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["manifest.json"]
    pairs = load_sets(["sample/news"])[0].pairs
    before = sts.load(f"basic@{int(next_edition('basic').partition('@')[2]) - 1}")
    assert sts.load(tmp_path / "new").predict(pairs).tolist() == before.predict(pairs).tolist()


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


def test_a_card_marks_seen_corpora_and_leaves_them_out_of_the_mean(workspace):
    sets = ["{name: own, test: [sample/news]}", "{name: new, test: [new.tsv], scale: [0, 5]}"]
    (workspace / "suite.yaml").write_text(f"tasks: [{', '.join(sets)}]")
    (pairs,) = load_sets(["sample/captions"])
    rows = (f"{a}!\tSo {b}\t{gold}\n" for (a, b), gold in zip(pairs.pairs, pairs.gold, strict=True))
    (workspace / "new.tsv").write_text("".join(rows), encoding="utf-8")
    systems = {"small@1": small_model(), "basic@1": "basic@1"}
    table, mean = cards.on_other_corpora(systems, 30, "suite.yaml", ())
    header, _, own, _ = (line.strip("| ").split(" | ") for line in table.splitlines())
    assert header[1:] == ["own†", "new"]
    assert mean == own[2] != own[1]


def test_thinning_keeps_the_function():
    generator = np.random.default_rng(0)
    points, unseen = generator.normal(size=(2, 1000, 5))
    full = Expansion(points, generator.normal(size=1000), 2.0, 0.1)
    thinned = thin(full, 300)
    assert len(thinned.points) == 300
    assert np.abs(thinned(unseen) - full(unseen)).mean() < 0.01 * full(unseen).std()


def test_each_edition_has_one_row_and_each_model_one_card():
    page = PAGE.read_text(encoding="utf-8")
    tables = page.partition("<!-- figures: fast -->")[0]
    for name in READY_MODELS:
        assert page.count(f"<!-- figures: {name} -->\n- Learned from") == 1
        assert {tables.count(f"\n| `{each}` |") for each in editions(name)} == {1}


def test_a_new_edition_takes_the_card_and_the_last_one_keeps_a_row():
    page = PAGE.read_text(encoding="utf-8")
    for edition, mark in ("fast@98", "a"), ("new@1", "b"), ("fast@99", "c"), ("fast@1", "d"):
        page = cards.with_edition(page, edition, [mark] * 5, f"Card {mark}.")
    assert [mark for mark in "abcd" if f"Card {mark}." in page] == ["b", "c"]
    order = [
        "| `fast@99` | Many pairs, matching and searching | 90 MB | c |",
        "| `new@1` |  |  | b |",
        "<!-- figures: earlier -->",
        "| `fast@1` | d |",
        "| `fast@98` | a |",
        "Card c.",
        "\n## `new`",
        "Card b.",
    ]
    assert sorted(order, key=page.index) == order
