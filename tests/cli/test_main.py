import io
import sys

import pytest
from huggingface_hub import constants

from sts.cli.main import COMMANDS, main
from sts.encoders.sentence_encoder import sentence_encoder

POLISH = "Zażółć gęślą jaźń dziś"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        *(([command, "--help"], "sts") for command in COMMANDS if command != "run"),
        (["list"], "rouge"),
        (["explain", "--model", "basic", POLISH, "café"], r"dzi\u015b"),
        (["dedupe", "texts.txt", "--model", "basic"], r"dzi\u015b"),
        (["search", "texts.txt", POLISH, "--model", "basic"], r"dzi\u015b"),
    ],
)
def test_a_narrow_encoding_spells_out_what_it_lacks(arguments, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "texts.txt").write_text(f"{POLISH}\n" * 2, encoding="utf-8")
    printed = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(printed, "cp1252", write_through=True))
    try:
        code = main(arguments)
    except SystemExit as stop:
        code = stop.code
    assert not code
    assert expected in printed.getvalue().decode("cp1252")


def test_a_failed_download_names_the_model_that_needs_none(sts_cli, empty_cache, monkeypatch):
    monkeypatch.delenv("STS_MIRROR", raising=False)
    sentence_encoder.cache_clear()  # An earlier test may have loaded it.
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(empty_cache / "hub"))
    assert "`--model basic`, which needs no download" in sts_cli("score", "a", "b", expect=2).err
    sts_cli("score", "a", "b", "--model", "basic")
