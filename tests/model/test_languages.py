"""An English model says once that it cannot serve another language, and raises no false alarm."""

import pytest

import sts
from sts.data.loading import load_sets
from sts.text.language import is_other_language
from tests.model.small_models import small_model

FOREIGN = [
    "Der Zug nach Hamburg hat heute Verspätung.",
    "El tren de Sevilla llega tarde otra vez.",
    "Nous avons raté le dernier métro hier soir.",
    "Поезд сегодня сильно опаздывает.",
    "電車が遅れています。",
    "القطار متأخر مرة أخرى",
    "Bugün hava çok güzel.",
]
ENGLISH = [
    "Ludwig van Beethoven",
    "José María de la Cruz",
    "Иван Петрович Сидоров",
    "tamsin korhonen 14 wallaroo parade koonawarra yallambie 3085 vic 19710302",
    "marika vanhatalo, 7, tuulikki circuit, kallaroo, 6025, wa",
    "ottavio brunelleschi, fiorenza castiglione, ermanno pellizzari",
    "kwabena mwangaza wanjiru kiambu",
    "Sony Bravia KDL-40V3000 LCD HDTV",
    "ok thx bye",
    "git rebase --onto origin/main HEAD~3",
    "java.lang.NullPointerException at org.apache.hadoop.fs.s3a",
    "α = β + γ",
    "A café au lait, please.",
    "Tokyo is written 東京.",
    "",
]


@pytest.mark.parametrize("text", FOREIGN)
def test_other_languages_are_told(text):
    assert is_other_language(text)


@pytest.mark.parametrize(
    "text", [*FOREIGN, "Ek weet nie waar my pakkie is nie, en dit is al baie laat."]
)
def test_they_are_told_without_capitals_and_stops(text):
    assert is_other_language(text.lower().rstrip("."))


def test_names_codes_and_short_english_are_not():
    sample = [text for each in load_sets(["sample"]) for pair in each.pairs for text in pair]
    assert not list(filter(is_other_language, [*ENGLISH, *sample]))


def test_one_warning_counts_the_pairs_and_names_the_model(caplog):
    sts.load("basic").predict([(text, "The train is late.") for text in [*FOREIGN, *ENGLISH] * 40])
    (warning,) = caplog.messages
    assert warning.startswith("Found 280 pairs")
    assert "multilingual" in warning


def test_a_model_of_unknown_language_does_not_warn(caplog):
    small_model().predict([FOREIGN[:2]])
    assert not caplog.messages


def test_each_command_warns_once(workspace, sts_cli):
    rows = [f"{text} {number}\tIt is late." for number in range(80) for text in FOREIGN]
    (workspace / "texts.tsv").write_text("\n".join(["a\tb", *rows]), encoding="utf-8")
    for command in (
        ["score", *FOREIGN[:2], "--coverage"],
        ["explain", *FOREIGN[:2]],
        ["score", "--input", "texts.tsv", "--coverage"],
        ["dedupe", "texts.tsv", "--columns", "a"],
        ["search", "texts.tsv", "--columns", "a", "The train is late."],
    ):
        assert sts_cli(*command, "--model", "basic").err.count("not in English") == 1
