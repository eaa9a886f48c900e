import csv
import io
import json
import subprocess
import sys
from dataclasses import replace

import pytest

import sts
from sts import progress
from tests.model.small_models import small_model

SCORE = ("score", "--model", "basic")
TEXTS = ("A dog runs home.", "The dog is running.")
ROWS = [
    ["id", "first", "second", "note"],
    ["007", *TEXTS, "a, b"],
    ["2", "It will rain today.", "It will rain today.", ""],
    ["1", "Shares fell by a third.", "", "NA"],
]


@pytest.fixture
def pairs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with (tmp_path / "pairs.csv").open("w", newline="") as file:
        csv.writer(file).writerows(ROWS)
    return tmp_path / "pairs.csv"


def parsed(text):
    return list(csv.reader(io.StringIO(text)))


def test_two_texts_print_one_number_and_nothing_else(sts_cli):
    outcome = sts_cli(*SCORE, *TEXTS)
    assert float(outcome.out) == pytest.approx(sts.similarity(*TEXTS, "basic"), abs=1e-4)
    assert outcome.err == ""


def test_an_interval_goes_anywhere_and_widens_with_its_level(sts_cli):
    usual = sts_cli(*SCORE, "--interval", *TEXTS).out
    assert usual == sts_cli(*SCORE, TEXTS[0], "--interval", "90%", TEXTS[1]).out
    score, low, high = map(float, usual.split())
    half = json.loads(sts_cli(*SCORE, *TEXTS, "--interval", "0.5", "--json").out)
    assert low < half["similarity_low"] < score < half["similarity_high"] < high


def test_a_file_keeps_its_rows(sts_cli, pairs):
    rows = parsed(sts_cli(*SCORE, "--input", pairs).out)
    assert [row[:-1] for row in rows] == ROWS
    assert rows[0][-1] == "similarity"
    scores = [float(row[-1]) for row in rows[1:]]
    assert scores == pytest.approx([sts.similarity(*TEXTS, "basic"), 5, 0], abs=1e-4)
    objects = json.loads(sts_cli(*SCORE, "--input", pairs, "--json").out)
    assert [each["similarity"] for each in objects] == scores


def test_a_column_of_scores_is_never_overwritten(sts_cli, pairs):
    assert sts_cli(*SCORE, "--input", pairs, "--output", "once.xlsx").out == ""
    again = sts_cli(*SCORE, "--input", "once.xlsx")
    assert again.out.splitlines()[0].endswith("similarity\tsimilarity_2")
    assert "has its own similarity" in again.err


def test_the_best_reference_counts(sts_cli, pairs):
    references = ("--reference", "It will rain today.", "--reference", TEXTS[0])
    rows = parsed(sts_cli(*SCORE, "--input", pairs, "--columns", "first", *references).out)
    assert [row[-2:] for row in rows[:3]] == [
        ["similarity", "best_reference"],
        ["5.0", "2"],
        ["5.0", "1"],
    ]
    assert float(sts_cli(*SCORE, TEXTS[0], *references).out) == 5


def test_a_yes_no_model_decides(sts_cli, pairs):
    replace(small_model(), threshold=2.5).save("strict")
    rows = parsed(sts_cli("score", "--model", "strict", "--input", pairs).out)
    assert rows[0][-2:] == ["similarity", "decision"]
    assert [row[-1] for row in rows[2:]] == ["yes", "no"]
    assert "yes" in sts_cli("score", "--model", "strict", "x", "x").err


@pytest.mark.parametrize("command", [["score", "--input"], ["dedupe", "--columns", "first"]])
def test_too_many_rows_for_a_workbook_are_refused_before_scoring(
    sts_cli, pairs, monkeypatch, command
):
    arguments = (*command, pairs, "--model", "basic", "--output", "out.xlsx")
    monkeypatch.setattr("sts.data.tables.workbook._MOST_ROWS", len(ROWS))
    sts_cli(*arguments)
    monkeypatch.setattr("sts.data.tables.workbook._MOST_ROWS", len(ROWS) - 1)
    monkeypatch.setattr(sts.Model, "stream", None)
    assert "sheet holds 3 rows" in sts_cli(*arguments, expect=2).err


@pytest.mark.parametrize(("choice", "closing"), [("skip", "Skipped 1"), ("cut", "Cut 1")])
def test_a_row_that_is_too_long_is_marked_and_counted(sts_cli, pairs, choice, closing):
    replace(sts.load("basic"), threshold=2.5).save("strict")
    flags = ("--model", "strict", "--interval", "--max-characters", 20, "--too-long", choice)
    outcome = sts_cli("score", "--input", pairs, *flags)
    header, *rows = parsed(outcome.out)
    assert [row[:4] for row in rows] == ROWS[1:]
    assert header[-2:] == ["decision", "note_2"]
    assert [bool(row[-1]) for row in rows] == [False, False, True]
    assert list(map(bool, rows[-1][4:-1])) == [choice == "cut"] * 4
    assert closing in outcome.err.splitlines()[-1]


def test_a_first_download_can_show_its_progress(monkeypatch):
    def prepare(_):
        shown.append(not progress._display.locked())

    model, shown = small_model(), []
    monkeypatch.setattr(type(next(iter(model.features.groups.values()))), "prepare", prepare)
    model.predict([TEXTS])
    assert shown[0]


def test_the_limit_on_length_can_be_raised(sts_cli):
    assert float(sts_cli(*SCORE, *["a " * 6_000] * 2, "--max-characters", 12_000).out) == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["one"], "two texts"),
        (["a", "b", "--output", "out.csv"], "go with --input"),
        (["a", "--input", "pairs.csv"], "not both"),
        (["a", "--reference", " "], "blank"),
        (["a", "b", "--interval", "1.5"], "such as 0.9"),
        (["a", "b" * 200_001], "--max-characters"),
        (["a", "b", "--model", "nowhere"], "not a folder"),
        (["--input", "absent.csv"], "absent.csv"),
        (["--input", "pairs.csv", "--output", "out.pdf"], ".xlsx"),
        (["--input", "pairs.csv", "--output", "./pairs.csv"], "replace the input"),
        (["--input", "pairs.csv", "--output", "out.csv", "--json"], ".jsonl"),
        (["--input", "pairs.csv", "--output", "out.csv", "--max-characters", "20"], "line 4"),
        (["--input", "pairs.csv", "--reference", "x"], "--columns"),
    ],
)
def test_a_mistake_is_told_in_flags_and_writes_nothing(sts_cli, pairs, arguments, message):
    outcome = sts_cli(*SCORE, *arguments, expect=2)
    assert message in outcome.err
    assert "data." not in outcome.err
    assert list(pairs.parent.iterdir()) == [pairs]
    assert outcome.out == ""


def test_help_and_one_pair_import_no_more_than_they_need():
    program = """
import contextlib, sys
from sts.cli.main import main
for command in ("score", "explain", "train"):
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
assert "numpy" not in sys.modules
main(["score", "--model", "basic", "A dog runs.", "The dog ran."])
heavy = {"mlflow", "hydra", "lightgbm", "spacy", "nltk", "matplotlib", "torch", "jinja2", "numba"}
heavy |= {"sklearn", "pandas", "scipy.stats", "scipy.linalg"}
assert not heavy & set(sys.modules), heavy & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
