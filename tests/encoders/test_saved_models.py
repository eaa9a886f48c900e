# ruff: noqa: F811 (a fixture is imported by name)
"""A saved model goes on using the encoder that it was trained with."""

import itertools
import pickle
import shutil

import pytest
from huggingface_hub import constants

import sts
from sts.config import load_spec
from sts.encoders.files import Defaults, ModelFiles
from sts.errors import FormatError
from sts.features.neural.embedding import Embedding
from sts.runner import run
from tests.encoders.hub import MODEL, hub, restart  # noqa: F401
from tests.encoders.models import needs_torch
from tests.encoders.tiny import TEXTS, add_modules, files_of, save_model

pytestmark = needs_torch

PAIRS = list(itertools.pairwise(TEXTS))


def publish(hub, folder, seed):
    save_model(folder, seed=seed)
    hub.commits[str(seed) * 40] = files_of(folder)


def train(encoder, folder, *overrides):
    settings = ["features.groups=[embedding]", f"group.embedding.model='{encoder}'", *overrides]
    model = run(load_spec([*settings, "learner=linear"])).models["pooled"]
    model.save(folder)
    return pytest.approx(model.predict(PAIRS))


@pytest.mark.parametrize("revision", ["null", "main"])
def test_the_recorded_commit_is_loaded_after_the_branch_has_moved(
    hub, tmp_path, empty_cache, revision
):
    publish(hub, tmp_path / "first", 1)
    scores = train(MODEL, tmp_path / "saved", f"group.embedding.revision={revision}")
    publish(hub, tmp_path / "second", 2)
    for cache in (empty_cache, hub.cache):
        shutil.rmtree(cache)
    restart()
    assert Embedding(MODEL).resources() == {MODEL: "2" * 40}

    loaded = sts.load(tmp_path / "saved")
    assert loaded.predict(PAIRS) == scores
    assert pickle.loads(pickle.dumps(loaded)).predict(PAIRS) == scores  # As a worker gets it.
    loaded.save(tmp_path / "again")
    assert sts.load(tmp_path / "again").predict(PAIRS) == scores


@pytest.mark.parametrize("lost", ["the marks of absent files", "the cache of sts"])
def test_a_saved_model_loads_without_the_hub(hub, tmp_path, empty_cache, monkeypatch, lost):
    publish(hub, tmp_path / "first", 1)
    scores = train(MODEL, tmp_path / "saved")
    shutil.rmtree(empty_cache if "sts" in lost else next(hub.cache.glob("*/.no_exist")))
    restart()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert sts.load(tmp_path / "saved").predict(PAIRS) == scores


def test_a_model_trained_without_the_encoders_defaults_keeps_its_scores(hub, tmp_path, monkeypatch):
    encoder = tmp_path / "encoder"
    save_model(encoder)
    add_modules(encoder, {}, prompts={"ask": "query: "}, default_prompt_name="ask", truncate_dim=6)
    with monkeypatch.context() as first_release:
        first_release.setattr(ModelFiles, "defaults", lambda _: Defaults())
        old_scores = train(encoder, tmp_path / "old")
    restart()
    new_scores = train(encoder, tmp_path / "new")
    assert sts.load(tmp_path / "old").predict(PAIRS) == old_scores
    assert sts.load(tmp_path / "new").predict(PAIRS) == new_scores
    assert old_scores.expected != new_scores

    add_modules(encoder, {}, truncate_dim=7)
    for saved in ("old", "new"):
        with pytest.raises(FormatError, match="another version"):
            sts.load(tmp_path / saved)
