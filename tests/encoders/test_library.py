"""Each architecture of sentence-transformers gives the vectors that the library itself gives."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import sts
from sts.config import load_spec
from sts.encoders import library
from sts.encoders.files import ModelFiles
from sts.encoders.sentence_encoder import sentence_encoder
from sts.errors import ConfigError, ResourceError
from sts.features.feature_set import FeatureSet
from sts.features.neural.embedding import Embedding
from sts.features.neural.naming import find_encoder, split_settings
from sts.features.neural.soft_alignment import SoftAlignment
from sts.learners import PassThroughRegressor
from sts.model.model import Model
from sts.runner import run
from tests.encoders.hub import MODEL, hub  # noqa: F401
from tests.encoders.models import assert_keeps_the_contract, needs_torch
from tests.encoders.tiny import TEXTS, WORDS, add_modules, files_of, save_model, write

pytestmark = needs_torch

PROMPTS = {"query": "query: ", "document": "the rain ", "sofa": "a sofa "}
PAIRS = [(TEXTS[0], TEXTS[1]), (TEXTS[3], TEXTS[2]), (TEXTS[1], TEXTS[3])]
BY_LIBRARY = ["labse", "gemma", "t5", "static", "model2vec", "router", "chat", "old_vocabulary"]


def modules_of(kind, bare):
    """Returns the modules of a tiny model that is built as the published one of this kind is."""
    import torch
    from sentence_transformers.sentence_transformer import modules as m
    from tokenizers import Tokenizer

    def transformer(*arguments, **settings):
        save_model(bare, *arguments, **settings)
        return m.Transformer(str(bare), max_seq_length=12)

    def static():
        save_model(bare)
        return m.StaticEmbedding(Tokenizer.from_file(str(bare / "tokenizer.json")), None, 16)

    if kind == "labse":
        return [transformer(), m.Pooling(16, "cls"), m.Dense(16, 16), m.Normalize()]
    if kind == "gemma":
        first = transformer("gemma3_text", head_dim=8, use_bidirectional_attention=True)
        dense = (m.Dense(*sizes, False, torch.nn.Identity()) for sizes in ((16, 32), (32, 16)))
        return [first, m.Pooling(16, "mean"), *dense, m.Normalize()]
    if kind == "qwen":
        first = transformer("qwen3", head_dim=8)
        first.tokenizer.padding_side = "left"
        return [first, m.Pooling(16, "lasttoken"), m.Normalize()]
    if kind == "t5":
        return [transformer("t5", d_kv=8, d_ff=16), m.Pooling(16, "mean")]
    if kind == "chat":
        save_model(bare, "qwen3", head_dim=8)
        template = "{% for each in messages %}a {{ each.content }} sofa {% endfor %}"
        (bare / "chat_template.jinja").write_text(template)
        return [m.Transformer(str(bare)), m.Pooling(16, "lasttoken")]
    if kind == "router":
        return [m.Router.for_query_document([static()], [transformer(), m.Pooling(16, "mean")])]
    return [static()]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """Gives the folder of each kind of model, which is made once."""
    peer = pytest.importorskip("sentence_transformers")
    root = tmp_path_factory.mktemp("models")

    def make(kind, folder):
        if kind == "model2vec":
            from safetensors.numpy import save_file

            save_model(folder)
            rows = np.random.default_rng(0).normal(size=(len(WORDS) + 4, 16)).astype(np.float16)
            save_file({"embeddings": rows}, folder / "model.safetensors")
            write(folder, "config.json", {"model_type": "model2vec", "normalize": True})
            module = {"type": "sentence_transformers.models.StaticEmbedding", "path": "."}
            write(folder, "modules.json", [{"idx": 0, "name": "0", **module}])
        elif kind == "old_vocabulary":
            save_model(folder)
            add_modules(folder, {"pooling_mode_mean_tokens": True})
            (folder / "tokenizer.json").unlink()
            write(folder, "tokenizer_config.json", {"tokenizer_class": "BertTokenizer"})
            (folder / "vocab.txt").write_text("\n".join(["[CLS]\n[PAD]\n[SEP]\n[UNK]", *WORDS]))
        else:
            modules = modules_of(kind, root / f"bare-{kind}")
            model = peer.SentenceTransformer(modules=modules, prompts=PROMPTS, device="cpu")
            model.save(str(folder), create_model_card=False)

    def folder_of(kind):
        if not (folder := root / kind).exists():
            make(kind, folder)
        return str(folder)

    return folder_of


def expected(folder, method="encode", texts=TEXTS, **settings):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(folder, device="cpu", local_files_only=True).float()
    vectors = getattr(model, method)(list(texts), **settings)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def directed_cosines(folder):
    """Returns the library's cosines of `PAIRS`, with the first and the second text as the query."""
    sides = list(zip(*PAIRS, strict=True))
    queries, documents = (
        [expected(folder, method, side) for side in sides]
        for method in ("encode_query", "encode_document")
    )
    return np.vecdot(queries[0], documents[1]), np.vecdot(queries[1], documents[0])


def copy_of(folder, target):
    return shutil.copytree(folder, target / "copy")


@pytest.mark.parametrize("kind", [*BY_LIBRARY, "qwen"])
def test_an_architecture_gives_the_librarys_vectors(models, kind):
    group = find_encoder(models(kind))
    assert group.choice().by_library == (kind in BY_LIBRARY)
    assert group.sentence_vectors(TEXTS) == pytest.approx(expected(models(kind)), abs=1e-5)
    assert_keeps_the_contract(group)


@pytest.mark.parametrize("kind", ["gemma", "qwen", "static"])
def test_prompts_and_dimensions_are_those_of_the_library(models, kind):
    folder = models(kind)
    wanted = expected(folder, prompt_name="sofa", truncate_dim=6)
    assert np.abs(wanted - expected(folder, truncate_dim=6)).max() > 1e-3
    for prompt in ({"prompt_name": "sofa"}, {"prompt": PROMPTS["sofa"]}):
        group = Embedding(folder, dimensions=6, **prompt)
        assert group.sentence_vectors(TEXTS) == pytest.approx(wanted, abs=1e-5)


def test_a_pooling_is_chosen_below_a_dense_module(models, tmp_path):
    folder = copy_of(models("labse"), tmp_path)
    write(folder, "1_Pooling/config.json", {"embedding_dimension": 16, "pooling_mode": "max"})
    vectors = Embedding(models("labse"), pooling="max").sentence_vectors(TEXTS)
    assert vectors == pytest.approx(expected(str(folder)), abs=1e-5)


@pytest.mark.parametrize("kind", ["qwen", "router"])
def test_both_directions_are_joined_into_a_symmetric_column(models, kind):
    both = np.array(directed_cosines(models(kind)))
    assert np.ptp(both, axis=0).min() > 1e-4
    for direction in ("mean", "min", "max"):
        values = Embedding(models(kind), direction=direction).transform(PAIRS)
        assert values[:, 0] == pytest.approx(getattr(both, direction)(axis=0), abs=1e-5)
    assert_keeps_the_contract(Embedding(models(kind), direction="max"))


def test_a_benchmark_takes_a_name_with_settings_and_may_go_one_way(models, workspace):
    rows = (f"{a}\t{b}\t{gold}\n" for (a, b), gold in zip(PAIRS, (0.5, 2.5, 4.5), strict=True))
    (workspace / "pairs.tsv").write_text("".join(rows))
    (workspace / "suite.yaml").write_text("tasks: [{name: own, test: [pairs.tsv], scale: [0, 5]}]")
    forward, backward = directed_cosines(models("router"))
    wanted = {
        f"{models('router')} direction=forward": forward,
        f"{models('router')} direction=backward": backward,
        f"{models('router')} direction=min": np.minimum(forward, backward),
        models("static"): Embedding(models("static")).transform(PAIRS)[:, 0],
    }
    found = sts.benchmark(list(wanted), "suite.yaml", tracking=False)
    for name, cosines in wanted.items():
        scores = found.results[name, "own"].record.predictions["prediction"].to_numpy()
        assert scores == pytest.approx(5 * cosines, abs=1e-4)


def test_a_run_records_its_prompt_and_the_saved_model_keeps_it(models, tmp_path):
    own = [f"group.embedding.model='{models('labse')}'", "+group.embedding.prompt='rain '"]
    record = run(load_spec(["data=sample", "features.groups=[embedding]", "learner=none", *own]))
    assert record.config["group"]["embedding"]["prompt"] == "rain "
    record.models["pooled"].save(tmp_path / "model")
    vectors = sts.load(tmp_path / "model").features.sentence_vectors(TEXTS)
    assert vectors == pytest.approx(expected(models("labse"), prompt="rain "), abs=1e-5)


def test_a_model_saved_before_the_hand_over_keeps_its_scores(models, tmp_path, monkeypatch):
    features = FeatureSet({"embedding": Embedding(models("chat"))})
    learner = PassThroughRegressor().fit(np.zeros((1, 1)), np.zeros(1))
    model = Model(features, learner, sts.load("basic").scale)
    with monkeypatch.context() as earlier:
        earlier.setattr("sts.features.neural.embedding.needs_library", lambda _: False)
        scores = model.predict(PAIRS)
        model.save(tmp_path / "model")
    assert sts.load(tmp_path / "model").predict(PAIRS) == pytest.approx(scores)
    assert model.predict(PAIRS) != pytest.approx(scores)


def test_words_have_the_same_vectors_below_a_dense_module(models, tmp_path, caplog):
    plain = copy_of(models("labse"), tmp_path)
    write(plain, "modules.json", json.loads((plain / "modules.json").read_bytes())[:2])
    pairs = [*PAIRS, ("the cat sleeps " * 9, "a dog [SEP] barks")]
    own, handed = (SoftAlignment(str(each), prompt="query: ") for each in (plain, models("labse")))
    assert (own.choice().by_library, handed.choice().by_library) == (False, True)
    assert handed.transform(pairs) == pytest.approx(own.transform(pairs), abs=1e-4)
    assert caplog.text.count("reads at most 12 tokens, so the end was cut off 1 of") == 2


def test_only_what_the_library_needs_is_downloaded(models, hub, tmp_path):  # noqa: F811
    files = files_of(copy_of(models("labse"), tmp_path))
    hub.commits["a" * 40] = files | {"pytorch_model.bin": b"x", "onnx/model.onnx": b"x"}
    vectors = Embedding(MODEL).sentence_vectors(TEXTS)
    assert vectors == pytest.approx(expected(models("labse")), abs=1e-5)
    assert set(hub.sent) == set(files)


def test_any_file_that_the_library_reads_counts_as_the_model(models, tmp_path):
    group = Embedding(str(folder := copy_of(models("old_vocabulary"), tmp_path)))
    before = group.resources()
    (folder / "vocab.txt").write_text("[UNK]")
    assert group.resources() != before


@pytest.mark.parametrize("place", ["modules.json", "config.json"])
def test_a_models_code_runs_only_if_the_user_lists_it(models, tmp_path, monkeypatch, place):
    folder, mark = copy_of(models("qwen"), tmp_path), tmp_path / "ran"
    (folder / "own.py").write_text(
        "from sentence_transformers.sentence_transformer.modules import Normalize\n"
        "from transformers import Qwen3Config, Qwen3Model\n"
        f"open({str(mark)!r}, 'w').close()\n"
        "class Config(Qwen3Config): model_type = 'own'\n"
        "class Network(Qwen3Model): config_class = Config\n"
        "class Last(Normalize): pass\n"
    )
    content = json.loads((folder / place).read_bytes())
    if place == "modules.json":
        content[-1]["type"] = "own.Last"
    else:
        classes = {"AutoConfig": "own.Config", "AutoModel": "own.Network"}
        content |= {"model_type": "own", "auto_map": classes}
    write(folder, place, content)
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path / "hf"))
    monkeypatch.syspath_prepend(tmp_path / "hf")
    monkeypatch.setenv("STS_TRUSTED_MODELS", "another/model")
    with pytest.raises(ResourceError, match="STS_TRUSTED_MODELS"):
        Embedding(str(folder)).prepare()
    assert not mark.exists()
    monkeypatch.setenv("STS_TRUSTED_MODELS", f"another/model, {folder}")
    vectors = Embedding(str(folder)).sentence_vectors(TEXTS)
    assert mark.exists()
    assert vectors == pytest.approx(expected(models("qwen")), abs=1e-5)


def test_trust_in_a_name_covers_no_other_commit(hub, monkeypatch):  # noqa: F811
    other, main = "a" * 40, "b" * 40
    hub.commits |= {other: {}, main: {}}
    for listed, trusted in ((MODEL, [False, True]), (f"{MODEL}@{other}", [True, False])):
        monkeypatch.setenv("STS_TRUSTED_MODELS", listed)
        assert [ModelFiles(MODEL, commit).is_trusted() for commit in (other, main)] == trusted


def test_what_cannot_be_done_is_refused_with_its_remedy(models, tmp_path, monkeypatch):
    static, folder = Embedding(models("static")), copy_of(models("labse"), tmp_path)
    for settings, message in [
        ({"prompt_name": "ask"}, "no prompt named 'ask'. It has .*sofa"),
        ({"dimensions": 17}, "17 dimensions, as .* has 16"),
        ({"pooling": "cls"}, "has no pooling"),
        ({"backend": "onnx"}, "Only sentence-transformers"),
    ]:
        with pytest.raises(ConfigError, match=message):
            replace(static, **settings).transform(PAIRS)
    with pytest.raises(ResourceError, match="A static model has none"):
        SoftAlignment(models("static")).transform(PAIRS)
    (folder / "2_Dense/model.safetensors").rename(folder / "2_Dense/pytorch_model.bin")
    with pytest.raises(ResourceError, match="Pickled ones are never loaded"):
        Embedding(str(folder)).prepare()
    write(folder, "config_sentence_transformers.json", {"model_type": "SparseEncoder"})
    with pytest.raises(ResourceError, match="is a SparseEncoder"):
        Embedding(str(folder)).prepare()
    sentence_encoder.cache_clear()
    monkeypatch.setattr(library, "find_spec", lambda _: None)
    with pytest.raises(ResourceError, match="`torch` extra"):
        static.prepare()


def test_a_name_is_followed_by_its_settings(models):
    settings = {"prompt": "a=b: ", "dimensions": 8, "training_data": ["stsb", "sick"]}
    reference = "my models/e5 prompt='a=b: ' dimensions=8 training_data=stsb,sick"
    assert split_settings(reference) == ("my models/e5", settings)
    for other in ("experiment=fast learner=linear", "~data.augment learner=linear", "mine:score"):
        assert split_settings(other) == (other, {})
    with pytest.raises(ConfigError, match="Quote a value"):
        split_settings("e5 prompt=two words")
    with pytest.raises(ConfigError, match=r"has no setting promt. Its settings are .*prompt,"):
        find_encoder(models("static"), promt="x")
