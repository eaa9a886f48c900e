import json
from pathlib import Path

import pytest

from sts.features import chunks
from sts.model.scoring import Scorer
from sts.retrieval import job, neighbours
from tests.cli.test_dedupe_and_search import records
from tests.guides import run_guide
from tests.retrieval.models import measure_model
from tests.retrieval.texts import unrelated

OURS = "id,name\n01,Acme red kettle K-100\n02,\n03,blue steel toaster\n04,a garden hose\n"
THEIRS = "name;similarity;price\ntoaster, blue steel;x;5\nACME K100 red kettle;y;6\n"


@pytest.fixture
def command(tmp_path, monkeypatch, sts_cli):
    monkeypatch.chdir(tmp_path)
    Path("ours.csv").write_text(OURS)
    Path("theirs.csv").write_text(THEIRS)
    measure_model().save("tokens")
    return lambda *arguments, **more: sts_cli(*arguments, "--model", "tokens", **more)


def test_the_left_rows_come_as_they_were_with_their_matches(command):
    arguments = ("match", "ours.csv", "theirs.csv", "--threshold", 2)
    outcome = command(*arguments, "--output", "-")
    rows = records(outcome.out)
    assert list(rows[0]) == [
        "id",
        "name",
        "match_line",
        "similarity",
        "right_name",
        "right_similarity",
        "price",
    ]
    found = [(row["id"], row["match_line"], row["price"]) for row in rows]
    assert found == [("01", "3", "6"), ("02", "", ""), ("03", "2", "5"), ("04", "", "")]
    assert "Matched 2 of 4 rows" in outcome.err
    assert [row["match_line"] for row in json.loads(command(*arguments, "--json").out)] == [
        3,
        None,
        2,
        None,
    ]
    assert command(*arguments).out.splitlines()[2].split()[:2] == ["2", "3"]


def test_a_row_comes_once_for_each_of_its_top_matches(command):
    rows = records(command("match", "ours.csv", "theirs.csv", "--top", 2, "--output", "-").out)
    assert [row["id"] for row in rows] == ["01", "01", "02", "03", "03", "04", "04"]


def test_advice_about_the_right_file_names_its_own_flags_and_works(command):
    Path("theirs.csv").write_text("title,blurb\nblue steel toaster,it makes good toast\n")
    arguments = ("match", "ours.csv", "theirs.csv", "--columns", "name")
    assert "Choose with --right-columns" in command(*arguments, expect=2).err
    assert "5.00" in command(*arguments, "--right-columns", "title").out


def test_neither_input_is_replaced(command):
    outcome = command("match", "ours.csv", "theirs.csv", "--output", "theirs.csv", expect=2)
    assert "would replace the input" in outcome.err
    assert Path("theirs.csv").read_text() == THEIRS


@pytest.mark.parametrize(
    "arguments",
    [
        "match many.txt alike.txt",
        "dedupe alike.txt --threshold 2",
        "search alike.txt --queries many.txt",
    ],
)
def test_a_broken_job_goes_on_to_the_same_rows(command, monkeypatch, empty_cache, arguments):
    for module, name in ((chunks, "CHUNK_SIZE"), (neighbours, "BLOCK"), (job, "BLOCK")):
        monkeypatch.setattr(module, name, 20)
    Path("many.txt").write_text("\n".join(unrelated(60)))
    Path("alike.txt").write_text(
        "\n".join(f"{text} {end}" for text in unrelated(60) for end in "xyz")
    )
    scored, score, limit = [], Scorer.similarities, None

    def spy(model, pairs):
        if len(scored) == limit:
            raise KeyboardInterrupt
        scored.extend(pairs)
        return score(model, pairs)

    monkeypatch.setattr(Scorer, "similarities", spy)
    arguments = (*arguments.split(), "--output", "-", "--workers", 1)
    unbroken, total = command(*arguments).out, len(scored)
    scored, limit = [], 100
    assert "the same command goes on" in command(*arguments, expect=130).err
    limit = None
    outcome = command(*arguments)
    assert (outcome.out, len(scored)) == (unbroken, total)
    assert "texts had candidates before" in outcome.err
    assert not list(empty_cache.glob("scoring/*"))


def test_the_guide(tmp_path):
    run_guide("docs/guides/matching.md", tmp_path, model="instant")
    rows = records((tmp_path / "matched.csv").read_text())
    assert [row["code"] for row in rows] == ["S-77", "S-12", "S-31", ""]
