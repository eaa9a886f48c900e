import numpy as np
import pytest

import sts
from experiments.pages import DOCS, with_figures
from experiments.ready_models import build, thin
from sts.learners.svr.kernel import Expansion
from sts.model import READY_MODELS


def test_a_card_counts_only_unseen_pairs(tmp_path):
    train = ["sample-train/questions", "sample/news"]
    card = build("basic", train, ["sample/news", "sample/captions"], tmp_path / "head")
    assert "seen in training: 45." in card
    assert "| captions | 45 |" in card
    assert "| news |" not in card
    assert len(sts.load(tmp_path / "head").residuals) == 135


def test_thinning_keeps_the_function():
    generator = np.random.default_rng(0)
    points, unseen = generator.normal(size=(2, 1000, 5))
    full = Expansion(points, generator.normal(size=1000), 2.0, 0.1)
    thinned = thin(full, 300)
    assert len(thinned.points) == 300
    assert np.abs(thinned(unseen) - full(unseen)).mean() < 0.01 * full(unseen).std()


@pytest.mark.parametrize("name", READY_MODELS)
def test_each_card_has_a_place_for_its_figures(name):
    page = (DOCS / "reference/models.md").read_text(encoding="utf-8")
    rewritten = with_figures(with_figures(page, name, "old figures"), name, "new figures")
    assert "old figures" not in rewritten
    assert rewritten.count("new figures") == 1
    assert rewritten.count("\n## ") == page.count("\n## ")
