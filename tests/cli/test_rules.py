"""The flags with which a user names rows, overrules the model and compares records."""

import json
from pathlib import Path

import pytest

from tests.cli.test_dedupe_and_search import records
from tests.guides import ROOT, run_guide
from tests.retrieval.models import measure_model

PEOPLE = """\
ref,name,street,postcode,year
007,Ines Moreau,14 Larch Avenue,LS6 2AB,2021
008,Ines Moraeu,14 Larch Ave,LS6 2AB,2021
009,Tobias Lindqvist,2 Quay Street,M1 4BT,2021
010,Tobias Lindqvist,2 Quay Street,,2022
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("people.csv").write_text(PEOPLE)
    Path("decisions.csv").write_text("id_1,id_2,label\n008,007,0\n001,007,1\n")
    measure_model().save("tokens")


def removed(outcome):
    return {row["ref"]: row["duplicate_of"] for row in records(outcome.out) if row["duplicate_of"]}


def test_records_need_no_model_no_columns_and_no_threshold(sts_cli):
    command = ("dedupe", "people.csv", "--records", "--id", "ref", "--output", "-")
    outcome = sts_cli(*command)
    assert removed(outcome) == {"008": "007", "010": "009"}
    assert "The fields' weights: name" in outcome.err
    assert removed(sts_cli(*command, "--equal", "year", "--equal", "postcode")) == {"008": "007"}
    outcome = sts_cli(*command, "--decisions", "decisions.csv")
    assert "008" not in removed(outcome)
    assert "applied 1 decision" in outcome.err
    assert "left out 1 decision whose rows are gone" in outcome.err


def test_ids_name_the_rows_in_every_output(sts_cli):
    command = ("dedupe", "people.csv", "--records", "--id", "ref")
    assert sts_cli(*command).out.splitlines()[2].split()[:3] == ["1", "007", "008"]
    found = json.loads(sts_cli(*command, "--json").out)
    row = found["clusters"][0]["rows"][1]
    assert (row["line"], row["id"], row["duplicate_of"]) == (3, "008", "007")
    assert {(own["id"], own["other_id"]) for own in found["pairs"]} == {
        ("007", "008"),
        ("009", "010"),
    }
    Path("shop.csv").write_text("sku,name,year\nS-1,Tobias Lindqvist,2022\nS-2,Ines Moreau,2019\n")
    flags = ("--columns", "name", "--id", "ref", "--right-id", "sku", "--near", "year:1")
    outcome = sts_cli(
        "match",
        "people.csv",
        "shop.csv",
        *flags,
        "--model",
        "tokens",
        "--threshold",
        3,
        "--output",
        "-",
    )
    assert [row["match_id"] for row in records(outcome.out)] == ["", "", "S-1", "S-1"]


def test_the_guide_to_records(tmp_path):
    run_guide("docs/guides/records.md", tmp_path)
    linked = records(Path("linked.csv").read_text(encoding="utf-8"))
    assert [row["duplicate_of"] for row in linked] == ["", "", "", "M-01", "M-03", ""]
    assert linked[1]["differs"] in (ROOT / "docs/guides/records.md").read_text(encoding="utf-8")
    kept = [len(records(Path(name).read_text("utf-8"))) for name in ("clean.csv", "strict.csv")]
    assert kept == [4, 6]


def test_a_plain_dedupe_points_to_records(sts_cli):
    outcome = sts_cli("dedupe", "people.csv", "--columns", "name,street", "--model", "tokens")
    assert "These rows look like records" in outcome.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--id year", "people.csv, line 3: the id '2021' was used before (people.csv, line 2)"),
        ("--near street:5%", "people.csv, line 2: '14 Larch Avenue' cannot be measured"),
        ("--id ref --decisions decisions.csv --kept decisions.csv", "would replace the input"),
        ("--decisions people.csv", "people.csv is no file of decisions"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(sts_cli, flags, message):
    outcome = sts_cli(
        "dedupe", "people.csv", "--records", "--output", "out.csv", *flags.split(), expect=2
    )
    assert message in outcome.err
    assert not Path("out.csv").exists()
