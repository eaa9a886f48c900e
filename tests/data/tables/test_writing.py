import datetime
import random
import tracemalloc
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sts.data.tables.reading import read_pairs
from sts.data.tables.table import open_table
from sts.data.tables.targets import check_fits
from sts.data.tables.writing import write_table
from sts.errors import ConfigError, DataError
from tests.data.tables.samples import ENDINGS, NAMES, WRITERS

AWKWARD = (
    ("=1+1", "@home"),
    ("- a list", "+ more"),
    ("007", "1e3"),
    ("NA", "<script>"),
    ('"Quoted"', "Two\nlines,\tthree\rparts"),
    ("Control \x12 _x0041_", " Поезд "),
)


def add_similarity(source, target):
    with open_table(source) as table:
        rows = ((*row.cells, np.float32(4.2)) for row in table)
        write_table(target, (*table.names, "similarity"), rows, like=table)


@pytest.mark.parametrize("ending", [*ENDINGS, "json"])
def test_texts_survive_every_format(tmp_path, ending):
    path = tmp_path / f"out.{ending}"
    write_table(path, ["text_a", "text_b", "score"], ((*pair, -0.5) for pair in AWKWARD))
    found = read_pairs(path)
    assert found.pairs == AWKWARD
    assert found.gold.tolist() == [-0.5] * len(AWKWARD)


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        (
            "in.csv",
            ",a,b\n007,=x,-y z\n-3,p,q\n",
            ",a,b,similarity\n007,'=x,'-y z,4.2\n-3,p,q,4.2\n",
        ),
        ("in.csv", "a;b;n\nx;y;1,5\n", "a;b;n;similarity\nx;y;1,5;4,2\n"),
        ("in.csv", "a,b,similarity\nx,y,1\n", "a,b,similarity,similarity_2\nx,y,1,4.2\n"),
        ("in.tsv", "A cat.\tA dog.\n", "A cat.\tA dog.\t4.2\n"),
        (
            "in.jsonl",
            '{"a": "é", "b": "y"}\n{"a": "x", "b": "y", "n": [1]}\n',
            '{"a": "é", "b": "y", "similarity": 4.2}\n'
            '{"a": "x", "b": "y", "n": [1], "similarity": 4.2}\n',
        ),
    ],
)
def test_rows_come_back_as_given(tmp_path, capsys, name, given, expected):
    path = tmp_path / name
    path.write_text(given, encoding="utf-8")
    add_similarity(path, None)
    assert capsys.readouterr().out == expected
    add_similarity(path, path)
    assert path.read_text(encoding="utf-8") == expected


def test_a_workbook_gets_texts_as_text_and_numbers_as_numbers(tmp_path):
    (tmp_path / "in.csv").write_text("a,b,code,change,note\n=1+1,12,007,-3,#N/A\n")
    add_similarity(tmp_path / "in.csv", tmp_path / "out.xlsx")
    row = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [cell.value for cell in row] == ["=1+1", "12", "007", -3, "#N/A", 4.2]
    assert "".join(cell.data_type for cell in row) == "sssnsn"


def test_parquet_keeps_its_types(tmp_path):
    given = pa.table(
        {"a": ["x"], "b": ["y"], "n": pa.array([1], pa.int8()), "on": [datetime.date(2024, 5, 1)]}
    )
    pq.write_table(given, tmp_path / "in.parquet")
    add_similarity(tmp_path / "in.parquet", tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet") == given.append_column("similarity", [[4.2]])


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_long_file_is_never_held_in_memory(tmp_path, monkeypatch, ending):
    for module in ("table", "decoding", "workbook"):
        monkeypatch.setattr(f"sts.data.tables.{module}.HEAD_ROWS", 20)
    monkeypatch.setattr("sts.data.tables.parquet._BATCH_ROWS", 20)
    monkeypatch.setattr("sts.data.tables.decoding._EXAMINED_BYTES", 100_000)
    draw, size = random.Random(0), 4_000_000
    given = [[draw.randbytes(size // 1000).hex(), "A cat.", ""] for _ in range(500)]
    source, target = tmp_path / f"in.{ending}", tmp_path / f"out.{ending}"
    source.write_bytes(WRITERS[ending]([NAMES, given[0]]))
    add_similarity(source, target)  # For its imports.
    source.write_bytes(WRITERS[ending]([NAMES, *given]))
    before, in_arrow = pa.total_allocated_bytes(), []

    def cells(table):
        for row in table:
            in_arrow.append(pa.total_allocated_bytes() - before)
            yield row.cells

    tracemalloc.start()
    with open_table(source) as table:
        if ending == "xlsx":  # A sheet is read whole, and then let go.
            tracemalloc.reset_peak()
        write_table(target, table.names, cells(table), like=table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(in_arrow) == len(given)
    assert peak + max(in_arrow) < size / 2


def test_a_workbook_gets_as_text_what_its_types_cannot_hold(tmp_path):
    given = [datetime.date(1850, 1, 2), Decimal("0.12345678901234567890"), 10**17 + 1]
    write_table(tmp_path / "out.xlsx", "xyz", [given])
    written = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [cell.value for cell in written] == list(map(str, given))


def test_a_late_row_can_widen_a_parquet_column(tmp_path):
    write_table(tmp_path / "out.parquet", "xyz", [(1, 1, None)] * 5000 + [(0.5, "one", True)])
    written = pq.read_table(tmp_path / "out.parquet").to_pylist()
    assert written[0] == {"x": 1.0, "y": "1", "z": None}
    assert written[-1] == {"x": 0.5, "y": "one", "z": True}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_failure_leaves_no_output(tmp_path, ending):
    def rows():
        yield ["fine"]
        raise DataError("line 2")

    with pytest.raises(DataError, match="line 2"):
        write_table(tmp_path / f"out.{ending}", ["text"], rows())
    assert not list(tmp_path.iterdir())


def test_rows_are_printed_as_they_come_and_nothing_before_the_first(capsys):
    def rows():
        assert capsys.readouterr().out == ""
        yield ["one"]
        assert capsys.readouterr().out == "text\none\n"
        yield ["two"]

    write_table(None, ["text"], rows())
    assert capsys.readouterr().out == "two\n"


def test_the_formula_guard_can_be_declined(tmp_path):
    write_table(tmp_path / "out.csv", "ab", [["=1+1", "- a list"]], formula_guard=False)
    assert (tmp_path / "out.csv").read_text() == "a,b\n=1+1,- a list\n"


def test_a_workbook_holds_no_time_of_writing(tmp_path):
    write_table(tmp_path / "out.xlsx", ["text"], [["one"]])
    with zipfile.ZipFile(tmp_path / "out.xlsx") as archive:
        assert {part.date_time[0] for part in archive.infolist()} == {1980}
    properties = openpyxl.load_workbook(tmp_path / "out.xlsx").properties
    assert properties.created.year == properties.modified.year == 1980


@pytest.mark.parametrize("cell", ["x" * 32_768, "\x01" * 5000], ids=["long", "long once escaped"])
def test_a_cell_too_long_for_a_workbook_is_found_beforehand(tmp_path, cell):
    (tmp_path / "in.csv").write_text(f"text_a,text_b,log\nx,y,{'z' * 32_767}\nx,y,{cell}\n")
    with open_table(tmp_path / "in.csv") as table:
        check_fits("out.csv", table)
        with pytest.raises(DataError, match="line 3: the cell in column 3 is too long for xlsx"):
            check_fits("out.xlsx", table)


def test_a_fault_in_computing_the_rows_is_not_blamed_on_the_output(tmp_path):
    rows = ([path.read_text()] for path in [tmp_path / "absent"])
    with pytest.raises(FileNotFoundError, match="absent"):
        write_table(tmp_path / "out.csv", ["text"], rows)


def test_an_unknown_ending_is_refused(tmp_path):
    with pytest.raises(ConfigError, match=r"\.xlsx"):
        write_table(tmp_path / "out.xls", ["text"], [])
