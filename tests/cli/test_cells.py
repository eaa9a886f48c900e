"""Whatever a file holds comes out of every command, and out of an index, in its value and type."""

import datetime as dt
import json
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sts.data.tables.writing import write_table
from tests.properties import seeded
from tests.retrieval.models import measure_model
from tests.tasks.test_cells import (
    ARROW_ARRAYS,
    IDS,
    MOMENTS,
    TEXTS,
    exact,
    in_arrow,
    three,
)

EVERYTHING = ("nothing alike", "--threshold", 0)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | IDS | st.floats(-9, 9) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("date"), inner),
    max_leaves=3,
)
OBJECTS = three(st.dictionaries(st.sampled_from("abc"), JSON))
ARRAYS = st.one_of(
    ARROW_ARRAYS,
    in_arrow(st.floats(width=32), pa.float32()),
    in_arrow(st.integers(0, 2**62), pa.timestamp("ns", "Asia/Tokyo")),
    in_arrow(st.integers(0, 2**40), pa.duration("ms")),
    in_arrow(st.binary(max_size=3), pa.binary()),
    in_arrow(st.sampled_from("xy"), pa.dictionary(pa.int32(), pa.string())),
)
SHEET_CELLS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(0, 3_000),
    st.just("007"),
    MOMENTS.map(lambda moment: moment.replace(microsecond=0)),
    st.just(dt.datetime(2025, 3, 1)),
)


@pytest.fixture
def command(tmp_path, monkeypatch, sts_cli):
    monkeypatch.chdir(tmp_path)
    measure_model().save("tokens")
    Path("left.csv").write_text("\n".join(["text", *TEXTS]))
    return lambda *arguments: sts_cli(*arguments, "--model", "tokens", "--workers", 1)


def outputs(command, source, output):
    """Run each command that writes the rows of `source`, and yield once it has written them."""
    text = ("--columns", "text")
    command("index", source, *text, "--output", "saved", "--replace")
    for arguments in [
        ("score", "--input", source, "--reference", "a cat", *text),
        ("dedupe", source, *text),
        ("match", source, "left.csv", *text),
        ("match", "left.csv", source, *text),
        ("search", source, *EVERYTHING, *text),
        ("search", "saved", *EVERYTHING),
    ]:
        yield command(*arguments, "--output", output)


def write_objects(path, texts, objects):
    lines = (json.dumps({"text": text} | own) for text, own in zip(texts, objects, strict=True))
    Path(path).write_text("\n".join(lines))


def read_objects(path):
    rows = map(json.loads, Path(path).read_bytes().splitlines())
    return [{name: row[name] for name in "abc" if name in row} for row in rows]


def spelt(objects):
    return json.dumps(objects, sort_keys=True)


@seeded(0.06)
@given(OBJECTS, OBJECTS)
def test_json_objects_come_back_as_they_were(command, objects, more):
    write_objects("in.jsonl", TEXTS, objects)
    for _ in outputs(command, "in.jsonl", "out.jsonl"):
        assert spelt(read_objects("out.jsonl")) == spelt(objects)
    write_objects("more.jsonl", ["one", "two", "three"], more)
    command("index", "more.jsonl", "--output", "saved", "--add")
    command("search", "saved", *EVERYTHING, "--output", "out.jsonl")
    for found, own in zip(read_objects("out.jsonl"), objects + more, strict=True):
        assert spelt(found) == spelt(dict.fromkeys(found) | own)


@seeded(0.06)
@given(st.lists(ARRAYS, min_size=8, max_size=8))
def test_parquet_comes_back_with_its_types(command, arrays):
    pq.write_table(pa.table([TEXTS, *arrays], ["text", *"abcdefgh"]), "in.parquet")
    given = pq.read_table("in.parquet").drop_columns("text")
    for _ in outputs(command, "in.parquet", "out.parquet"):
        found = pq.read_table("out.parquet", columns=given.column_names)
        assert found.schema.types == given.schema.types
        assert exact(found.to_pylist()) == exact(given.to_pylist())


@seeded(0.06)
@given(three(three(SHEET_CELLS)))
def test_an_index_of_a_workbook_answers_as_the_workbook_does(command, rows):
    book = openpyxl.Workbook()
    book.active.append(["text", *"abc"])
    for text, row in zip(TEXTS, rows, strict=True):
        book.active.append([text, *row])
    book.save("in.xlsx")
    command("index", "in.xlsx", "--columns", "text", "--header", "--output", "saved")
    command("search", "saved", *EVERYTHING, "--output", "out.xlsx")
    found = openpyxl.load_workbook("out.xlsx").active.iter_rows(2, 4, 2, 4, values_only=True)
    assert exact(list(map(list, found))) == exact(rows)


@pytest.mark.parametrize(
    "cells",
    [
        [Decimal("1.10"), Decimal("12345.67")],
        [1, 2**64 - 1],
        [{"id": 2**53 + 1, "tags": ["a"]}, {"id": None, "tags": []}],
        [dt.timedelta(hours=30), None],
        [None, dt.datetime(2025, 3, 1, 9, tzinfo=dt.UTC)],
    ],
)
def test_cells_without_a_stated_type_keep_theirs_in_parquet(tmp_path, monkeypatch, cells):
    monkeypatch.setattr("sts.data.tables.parquet._BATCH_ROWS", 1)
    write_table(tmp_path / "out.parquet", ["cell"], ([cell] for cell in cells))
    assert pq.read_table(tmp_path / "out.parquet")["cell"].to_pylist() == cells


def test_rare_types_of_arrow_lose_nothing_in_an_index(command):
    times, views = pa.array([1, 1_000, None], pa.time64("ns")), pa.array(["x", None, "y"], "string")
    pq.write_table(pa.table([TEXTS, times, views.cast(pa.string_view())], ["text", *"ab"]), "in.pq")
    command("index", "in.pq", "--columns", "text", "--output", "saved")
    command("search", "saved", *EVERYTHING, "--output", "out.jsonl")
    assert read_objects("out.jsonl") == [
        {"a": "00:00:00.000000001", "b": "x"},
        {"a": "00:00:00.000001", "b": None},
        {"a": None, "b": "y"},
    ]


def test_a_number_that_a_workbook_would_respell_stays_text(command):
    Path("in.csv").write_text("text,a,b,c\nred kettle,1.10,-0,1.5\n")
    command("dedupe", "in.csv", "--columns", "text", "--kept", "out.xlsx")
    assert [cell.value for cell in openpyxl.load_workbook("out.xlsx").active[2]][1:] == [
        "1.10",
        "-0",
        1.5,
    ]


def test_every_command_counts_the_cells_that_got_the_formula_guard(command):
    rows = zip(TEXTS, ["+33 1 4020", "-5", "@home"], strict=True)
    Path("in.csv").write_text("\n".join(["text,phone", *map(",".join, rows)]))
    for outcome in outputs(command, "in.csv", "out.csv"):
        assert "out.csv: put an apostrophe before 2 cells" in outcome.err
        assert Path("out.csv").read_text().count("'") == 2
    arguments = ("dedupe", "in.csv", "--columns", "text", "--kept")
    assert "apostrophe before 2 cells" in command(*arguments, "-").err
    assert "apostrophe" not in command(*arguments, "-", "--no-formula-guard").err
    assert "apostrophe" not in command(*arguments, "out.xlsx").err
