import json

import pytest

import sts
from sts.encoders.sentence_encoder import sentence_encoder


def test_list_describes_every_choice_and_group(sts_cli):
    listed = json.loads(sts_cli("list", "--json").out)
    for topic in ("data", "features", "learner", "experiment", "sweep", "groups"):
        assert all(entry["description"] for entry in listed[topic]), topic
    groups = {entry["name"]: entry for entry in listed["groups"]}
    assert all(entry["source"] for entry in groups.values())
    untimed = {name for name, entry in groups.items() if not entry["pairs_per_second"]}
    assert untimed == {"endpoint_embedding", "judge"}  # Their speed is the server's.
    assert "wordnet_ic" in groups["word_layer"]["resources"]
    assert "rouge" in sts_cli("list", "groups").out


def test_fetch_checks_every_name_before_any_work(sts_cli, empty_cache):
    assert "wordnet" in sts_cli("fetch", "roget", "wordnot", expect=2).err
    assert not empty_cache.exists()


@pytest.mark.real
def test_fetch_fills_the_cache(sts_cli, empty_cache):
    sts_cli("fetch", "ppdb", "sts2017", "basic")
    listed = json.loads(sts_cli("list", "--json").out)
    cached = {e["name"] for e in listed["resources"] + listed["sets"] if e["cached"]}
    assert {name for name in cached if "sample" not in name} == {"ppdb", "sts2017/track5.en-en"}


@pytest.mark.real
def test_fetch_builds_the_network_that_a_ready_model_runs(sts_cli, monkeypatch):
    def load(choice):
        chosen.add(choice)
        return sentence_encoder(choice)

    chosen = set()
    monkeypatch.setattr("sts.features.neural.embedding.sentence_encoder", load)
    sts_cli("fetch", "fast")
    assert sts.load("fast").features.groups["embedding"].choice() in chosen


def test_ui_says_so_when_there_are_no_runs(sts_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "no runs" in sts_cli("ui", expect=2).err
    assert not list(tmp_path.iterdir())
