"""`sts build` makes a full model from any encoder."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

import sts
from sts.data.loading import load_sets
from sts.encoders.sentence_encoder import sentence_encoder
from sts.errors import ConfigError
from sts.features.feature_set import FeatureSet
from sts.features.neural.embedding import Embedding
from sts.model.explanation.labels import label_of
from sts.retrieval.floors import cosine_floor
from sts.workbench.building import build, gain
from tests.encoders.models import needs_torch, record_inputs
from tests.encoders.tiny import add_modules, save_model, write
from tests.endpoints.mock import MockEndpoint, cosine
from tests.guides import ROOT, save_files
from tests.test_docs import commands

GUIDE = "docs/guides/own-encoder.md"
TEST = ["sample/captions", "sample/questions"]
QUICK = ["--recipe", "basic", "--sample", "0"]
FERRY = ("The ferry leaves at 9.", "The ferry leaves at 10.")


@pytest.fixture(autouse=True)
def small_data(monkeypatch, tmp_path, empty_cache):
    """Builds learn from the packaged sample."""
    monkeypatch.setattr(build, "TRAIN", ["sample-train/captions", "sample-train/questions"])
    monkeypatch.setattr(build, "TEST", [*TEST, "sample-train/captions"])
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def encoder(tmp_path):
    save_model(tmp_path / "tiny")
    add_modules(tmp_path / "tiny", {"pooling_mode": "mean"}, prompts={"ask": "query: "})
    return "tiny"


def pearson(score, sets):
    return np.mean([np.corrcoef(score(each.pairs), each.gold)[0, 1] for each in load_sets(sets)])


def test_a_model_on_an_endpoint_is_whole_and_its_card_is_true(sts_cli, tmp_path, monkeypatch):
    (news,) = load_sets(["sample/news"])
    rows = (f"{a}\t{b}\t{gold}\n" for (a, b), gold in zip(news.pairs, news.gold, strict=True))
    (tmp_path / "new.tsv").write_text("".join(rows), encoding="utf-8")
    tasks = "{name: met, test: [sample/captions]}, {name: new, test: [new.tsv], scale: [0, 5]}"
    (tmp_path / "suite.yaml").write_text(f"tasks: [{tasks}]")
    monkeypatch.setattr(gain, "_SUITE", "suite.yaml")
    with MockEndpoint() as server:
        flags = ["--recipe", "basic", "--endpoint", server.url, "--output", "mine"]
        outcome = sts_cli("build", "endpoint:letters", *flags)
        with sts.on_endpoint(server.url):
            model = sts.load("mine")
            own, explained = pearson(model.predict, TEST), model.explain(*FERRY)
            (verdict,) = model.verdict([FERRY], threshold=1)
            unmet = sts.build("endpoint:letters training_data=sample", recipe="basic")
            assert list(unmet.training["gains"]) == [gain.OTHERS, "new"]
            assert model.predict([("Rain.", "Rain."), ("Rain.", "")]).tolist() == [5, 0]
    assert explained.interval[0] < explained.score < explained.interval[1]
    assert "encoder" in explained.contributions
    assert (verdict.verdict, "9 / 10" in verdict.differs) == ("doubtful", True)

    gains = model.training["gains"]
    assert list(gains) == [gain.SEMEVAL, gain.OTHERS, "new"]  # Nothing that it has seen counts.
    plain = pearson(lambda pairs: [cosine(*pair) for pair in pairs], TEST)
    figures = gains[gain.SEMEVAL]
    assert [figures["model"], figures["cosine"]] == pytest.approx([own, plain], abs=2e-3)
    assert figures["ready"] == pytest.approx(pearson(sts.load("basic").predict, TEST))
    assert figures["gain_low"] < figures["gain"] < figures["gain_high"]
    assert figures["gain"] > 0.03
    assert outcome.out == (tmp_path / "mine/card.md").read_text(encoding="utf-8")
    assert re.search(rf"2017 \| +{figures['cosine']:.3f} \| +{own:.3f} \| \+", outcome.out)
    assert server.url not in outcome.out + (tmp_path / "mine/manifest.json").read_text()
    assert "--endpoint" in sts_cli("score", "--model", "mine", *FERRY, expect=2).err


@needs_torch
def test_an_interrupted_build_goes_on_and_says_how_much_is_left(
    encoder, sts_cli, tmp_path, monkeypatch
):
    def interrupt(*_):
        raise KeyboardInterrupt

    command = ["build", encoder, "--prompt-name", "ask", "--output", "mine", *QUICK]
    with monkeypatch.context() as stopped:
        stopped.setattr("sts.runner.execute.fit_model", interrupt)
        first = sts_cli(*command, expect=130).err
    assert re.search(r"will take about \d+ minutes?: .* for (\d+) of \1 pairs", first)
    assert not (tmp_path / "mine").exists()
    assert "to compute for 0 of" in sts_cli(*command).err

    sentence_encoder.cache_clear()
    encoded = record_inputs(monkeypatch)
    assert gain.SEMEVAL in json.loads(sts_cli(*command, "--json").out)["gains"]
    assert len(encoded) == 1  # It only asks whether there are token vectors.

    monkeypatch.chdir(tmp_path / "mine")  # The encoder is found from anywhere.
    model = sts.load(".")
    groups = model.features.groups
    assert groups["encoder"].prompt_name == groups["encoder_alignment"].prompt_name == "ask"
    assert model.training["card"].startswith("# A model built on `tiny prompt_name='ask'`")
    assert 0 < model.predict([FERRY]).item() < 5


@needs_torch
@pytest.mark.parametrize("spread", [0.2, 1.0])
def test_no_candidate_is_lost_wherever_a_static_encoders_cosines_lie(tmp_path, spread):
    """Its vectors differ by `spread` from a common one, and it tells words apart by spelling."""
    pytest.importorskip("sentence_transformers")
    from safetensors.numpy import save_file
    from tokenizers import Tokenizer, models, pre_tokenizers

    pairs = [pair for each in load_sets(["sample", "sample-train"]) for pair in each.pairs]
    words = sorted({word for pair in pairs for text in pair for word in text.split()})
    tokeniser = Tokenizer(models.WordLevel({w: n for n, w in enumerate(["?", *words])}, "?"))
    tokeniser.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    module = {"name": "0", "path": "", "type": "sentence_transformers.models.StaticEmbedding"}
    write(tmp_path, "static/modules.json", [module])
    tokeniser.save("static/tokenizer.json")
    rows = 1 - spread + spread * np.random.default_rng(0).normal(size=(len(words) + 1, 64))
    save_file({"embeddings": rows.astype(np.float32)}, "static/model.safetensors")

    model = sts.build("static", recipe="basic", sample=0)
    assert "encoder_alignment" not in model.features.groups
    unseen = [pair for each in load_sets(["sample/news"]) for pair in each.pairs]
    cosines, scores = (
        model.features.groups["encoder"].transform(unseen)[:, 0],
        model.predict(unseen),
    )
    floor = cosine_floor(model, "embedding", 3)
    lowest = cosines[scores >= 3].min()
    assert floor < lowest
    if spread < 1:
        assert floor > 0.9  # It still spares the model some pairs.
    else:
        assert lowest < cosine_floor(sts.load("instant"), "embedding", 3)
    # A model that is trained on it has no floors of its own, and MiniLM's do not serve.
    assert cosine_floor(replace(model, training={}), "embedding", 3) == -1


@needs_torch
def test_the_guide(encoder, workspace, sts_cli, tmp_path):
    save_files(GUIDE, workspace)
    printed = {}
    for name, *shown in commands(ROOT / GUIDE):
        own = [each.replace("intfloat/e5-small-v2", str(tmp_path / encoder)) for each in shown]
        printed[name] = sts_cli(name, *own, *(QUICK if name == "build" else ())).out
    assert "Overall meaning" in printed["explain"]
    assert "direction=forward" in printed["benchmark"]
    runs = sts.load_runs()
    swept = runs.filter(regex="embedding.(prompt|pooling)$").dropna(how="all")
    assert swept.drop_duplicates().shape == (4, 2)
    (pairs,) = load_sets(["sample/news"])
    trained = sts.train(pairs.pairs, pairs.gold, model="mine", folds=2)
    assert trained.features.group_that("encodes_texts").model == str(tmp_path / encoder)


def test_an_explanation_tells_two_encoders_apart():
    two = FeatureSet({"own": Embedding("mine/e5", "own"), "usual": Embedding()})
    assert label_of("own", two) == "Overall meaning (e5)"


@needs_torch
def test_mistakes_are_reported_before_any_work(encoder, sts_cli, tmp_path):
    save_model(tmp_path / "cross", head="AutoModelForSequenceClassification")
    write(tmp_path, "notes/card.md", "My own.")
    for arguments, message in [
        (["cross"], "is a cross-encoder"),
        (["endpoint:letters"], "--endpoint URL"),
        ([encoder, "--prompt-name", "tell"], "no prompt named 'tell'"),
        ([f"{encoder} prompt=a", "--prompt", "b"], "prompt is given twice"),
        ([encoder, "--dimensions", "99"], "has 16"),
        ([f"{encoder} training_data=sample"], "has seen all the pairs"),
        ([encoder, "--train-size", "5"], "train_size"),
        ([encoder, "--output", "notes"], "other files, such as card.md"),
        ([encoder, "--output", "tiny/mine"], "part of the encoder"),
    ]:
        error = sts_cli("build", "--output", "mine", *QUICK, *arguments, expect=2).err
        assert message in error
        assert "will take" not in error


@pytest.mark.parametrize("name", ["intfloat/e5-small-v2", "endpoint:letters", "folder"])
def test_a_bare_encoder_as_the_model_is_pointed_to_the_command(sts_cli, tmp_path, name):
    write(tmp_path, "folder/modules.json", [])
    command = f"sts build {name} --output DIR"
    assert command in sts_cli("score", "--model", name, *FERRY, expect=2).err
    with pytest.raises(ConfigError, match=command):
        sts.load(name)
