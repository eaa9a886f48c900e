"""What holds for every table and every heap of bytes."""

import datetime
import re
from decimal import Decimal

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from sts.data.tables.cells import as_text
from sts.data.tables.layout import Layout
from sts.data.tables.reading import read_pairs
from sts.data.tables.table import open_table
from sts.data.tables.writing import write_table
from sts.data.triples import load_triples
from sts.errors import StsError
from tests.data.tables.samples import (
    ENDINGS,
    NAMES,
    WRITERS,
    delimited,
    json_lines,
    read_back,
    tables,
    texts,
)
from tests.properties import seeded

LINE_ENDINGS = st.sampled_from(["\n", "\r\n", "\r"])
ENCODINGS = st.sampled_from(["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
ONE_LINE = texts(without="\t\r\n")
CLEAN = [NAMES, *([f"Café {n} is open.", f'It "is",\nnow {n}.', str(n)] for n in range(6))]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("properties")

    def save(name, content):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return save


def cells_of(source, count=2, **layout):
    with open_table(source, Layout(**layout), count) as table:
        rows = [list(map(as_text, row.cells)) for row in table]
        assert len(table) == len(rows)
        return [list(table.names), *rows]


def add_similarity(source, ending):
    """What `sts score --input --output` does around its model."""
    target = source.with_name(f"out.{ending}")
    with open_table(source, Layout(columns=(1, 2))) as table:
        rows = ((*row.cells, 4.25) for row in table)
        write_table(target, (*table.names, "similarity"), rows, like=table)
    return target


def reads_both_ways(text):
    """Quoted line breaks in a TSV file whose every line looks like a whole row: a true tie."""
    lines = [line for line in re.split("[\r\n]", text) if line.strip()]
    return any(re.search('"[^\t]*\t[^\t]*"', line) for line in lines) or (
        len({line.count("\t") for line in lines}) == 1
        and any(line.count('"') % 2 for line in lines)
    )


@pytest.mark.parametrize("ending", ENDINGS)
@seeded(0.25)
@given(rows=tables())
@example(rows=[["_x0041_", "x005F_", "_xD83D_"]])
def test_any_table_reads_back_the_same(saved, ending, rows):
    content = WRITERS[ending]([NAMES, *rows])
    assume(ending != "tsv" or not reads_both_ways(content.decode()))
    assert cells_of(saved(f"in.{ending}", content), columns=(1, 2)) == [NAMES, *rows]


@seeded(0.25)
@given(tables(), st.sampled_from(",;|\t"), LINE_ENDINGS, st.booleans(), ENCODINGS, st.booleans())
@example([["a\n\nb", "c\nd", "e"]], ",", "\r", False, "utf-8", True)
@example([["a\r\r\r\r\rb", "c", "d"]], ",", "\n", False, "utf-8", True)
@example([['a,"', "b,\n", "c,d"]], ";", "\n", False, "utf-8", True)
def test_how_a_table_is_saved_changes_nothing(saved, rows, mark, ending, quote_all, encoding, ends):
    text = delimited([NAMES, *rows], mark, ending, quote_all)
    assume(mark != "\t" or not reads_both_ways(text))
    text = "\ufeff" + (text if ends else text.removesuffix(ending))
    assert cells_of(saved("in.csv", text.encode(encoding)), columns=(1, 2)) == [NAMES, *rows]


@seeded(0.25)
@given(tables(), LINE_ENDINGS, ENCODINGS, st.booleans())
def test_how_json_lines_are_saved_changes_nothing(saved, rows, ending, encoding, ascii):
    text = "\ufeff" + json_lines([NAMES, *rows], ending, ascii)
    assert cells_of(saved("in", text.encode(encoding)), columns=(1, 2)) == [NAMES, *rows]


@seeded(0.25)
@given(tables(ONE_LINE), LINE_ENDINGS)
@example([['"Stop"', 'He said "stop".', "1"]], "\n")
def test_tab_separated_texts_keep_their_quotes(saved, rows, ending):
    quoted = [cell for row in rows for cell in row if '"' in cell]
    assume(not quoted or not all(re.fullmatch('"([^"]|"")*"', cell) for cell in quoted))
    text = "".join("\t".join(row) + ending for row in [NAMES, *rows])
    assume(not reads_both_ways(text) or not any(cell.startswith('"') for cell in quoted))
    assert cells_of(saved("in.tsv", text), columns=(1, 2)) == [NAMES, *rows]


@seeded(0.25)
@given(tables(ONE_LINE), st.floats(0, 5) | st.just(""), LINE_ENDINGS, ENCODINGS)
def test_files_of_lines_read_back_the_same(saved, rows, score, ending, encoding):
    def lines(name, items):
        return saved(name, ("\ufeff" + "".join(each + ending for each in items)).encode(encoding))

    pairs = (*((first, second) for first, second, _ in rows), ("Last.", "One."))
    sides = [lines(f"{side}.txt", (pair[side] for pair in pairs)) for side in (0, 1)]
    gold = lines("STS.gs.x.txt", [str(score)] * len(pairs))
    semeval = lines("STS.input.x.txt", map("\t".join, pairs))
    for source in (semeval, [*sides, gold]):
        found = read_pairs(source, Layout(label=3, scale="0-5"))
        assert found.pairs == pairs
        assert set(map(str, found.gold)) == {str(score) or "nan"}
    filled = [[first] for first, _ in pairs if first.strip()]
    assert cells_of(sides[0], 1, format="text")[1:] == filled


@seeded(0.25)
@given(st.sampled_from([["", "x", "y"], ["x", "y", ""], ["Satz", "Antwort", "Wert"]]), tables())
def test_a_declared_header_costs_no_row(saved, header, rows):
    rows = [[f"{cell}." for cell in row] for row in rows]
    path = saved("in.csv", delimited([header, *rows]))
    assert cells_of(path, columns=(1, 2), header=True)[1:] == rows


@pytest.mark.parametrize("target", ENDINGS)
@seeded(0.25)
@given(source=st.sampled_from(ENDINGS), rows=tables())
@example(source="csv", rows=[["_x0041\x01", " ", "12345678901.123456789"]])
def test_output_keeps_every_cell_and_text_stays_text(saved, source, target, rows):
    content = WRITERS[source]([NAMES, *rows])
    assume(source != "tsv" or not reads_both_ways(content.decode()))
    header, *written = read_back(add_similarity(saved(f"in.{source}", content), target))
    assert header == [*NAMES, "similarity"]
    for row, (*cells, similarity) in zip(rows, written, strict=True):
        assert float(similarity) == 4.25
        if target == "xlsx" and source in ("csv", "tsv") and isinstance(cells[2], float):
            assert Decimal(str(cells.pop())) == Decimal(row[2])
            row = row[:2]
        for given_cell, cell in zip(row, cells, strict=False):
            if source == "xlsx" and cell is None:  # A workbook's empty text is a blank cell.
                cell = ""
            guarded = target in ("csv", "tsv") and re.match(r"\s*[=+@-]", given_cell)
            assert cell == given_cell or (guarded and cell == f"'{given_cell}")
            assert not (guarded and cell.lstrip().startswith(("=", "@")))


def is_same(written, value):
    """Equal, or spelt out as text where the format has no type that holds it."""
    if isinstance(written, str):
        return written == as_text(value)
    if isinstance(value, list):
        return len(written) == len(value) and all(map(is_same, written, value))
    return written == value and isinstance(written, bool) == isinstance(value, bool)


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | texts()
JSON = SCALARS | st.lists(SCALARS | st.dictionaries(texts(), st.integers(), max_size=1), max_size=2)
TIMES = st.datetimes() | st.dates() | st.times() | st.timedeltas()


@pytest.mark.parametrize("ending", ["jsonl", "parquet"])
@seeded(0.25)
@given(values=st.lists(JSON | TIMES, min_size=1, max_size=3), apart=st.booleans())
@example(values=[datetime.datetime(2024, 5, 1, 12), 5], apart=False)
@example(values=[datetime.date(2024, 5, 1), datetime.datetime(2024, 5, 1, 12)], apart=False)
@example(values=[1.5, True], apart=False)
@example(values=[2**60 + 1, 0.5], apart=True)
@example(values=[[{}], float("inf")], apart=True)
def test_a_column_of_mixed_types_keeps_every_value(saved, monkeypatch, ending, values, apart):
    monkeypatch.setattr("sts.data.tables.parquet._BATCH_ROWS", 1 if apart else 10)
    path = saved(f"out.{ending}", "")
    write_table(path, ["value"], ([value] for value in values))
    written = [value for (value,) in read_back(path)[1:]]
    assert len(written) == len(values)
    assert all(map(is_same, written, values)), written


def rows_or_refusal(read, path):
    """Any other exception fails the test."""
    try:
        return read(path)
    except StsError as error:
        message = str(error)
    assert str(path) in message
    return None


HEAPS = st.binary(max_size=40) | st.builds(
    bytes.__add__,
    st.sampled_from([b"", b"\xff\xfe", b"PK\x03\x04", b"PAR1\x15", b"a,b,score\n", b'{"a":']),
    st.lists(texts().map(str.encode) | st.sampled_from([b",", b"\t", b"\n", b"1"])).map(b"".join),
)


@seeded(0.25)
@given(HEAPS, st.sampled_from(["in", "in.csv", "in.tsv", "in.jsonl", "STS.input.y.txt"]))
def test_any_bytes_give_rows_or_a_refusal(saved, content, name):
    for read in (read_pairs, lambda path: cells_of(path, 1), load_triples):
        found = rows_or_refusal(read, saved(name, content))
        assert found is None or len(found)


@pytest.mark.parametrize("ending", ENDINGS)
@seeded(0.25)
@given(place=st.floats(0, 1, exclude_max=True))
def test_a_file_cut_short_loses_no_whole_row_in_silence(saved, ending, place):
    whole = WRITERS[ending](CLEAN)
    cut = whole[: int(place * len(whole))]
    found = rows_or_refusal(cells_of, saved(f"in.{ending}", cut))
    if found and ending in ("xlsx", "parquet"):
        assert found == CLEAN
    elif found:
        kept = sum(len(WRITERS[ending](CLEAN[: n + 1])) <= len(cut) for n in range(1, len(CLEAN)))
        assert found[1 : kept + 1] == CLEAN[1 : kept + 1]


@pytest.mark.parametrize("ending", ENDINGS)
@seeded(0.25)
@given(place=st.floats(0, 1, exclude_max=True), flip=st.integers(1, 255))
def test_a_damaged_byte_loses_no_row_in_silence(saved, caplog, ending, place, flip):
    content = bytearray(WRITERS[ending](CLEAN))
    content[int(place * len(content))] ^= flip
    caplog.clear()
    caplog.set_level("INFO")
    found = rows_or_refusal(cells_of, saved(f"in.{ending}", bytes(content)))
    if found and ending == "xlsx":
        assert found == CLEAN
    elif found and "skipped" not in caplog.text:
        assert len(found) >= len(CLEAN)
