import datetime
import re
import struct
import zipfile
from unittest import mock

import numpy as np
import openpyxl
import pytest
import python_calamine
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from sts.data.tables.layout import Layout
from sts.data.tables.reading import read_pairs
from sts.data.tables.table import open_table
from sts.errors import DataError
from tests.data.tables.samples import old_workbook, open_document

PAIR = ["The bridge is closed.", "No one may cross."]
PAIRS = [["text_a", "text_b"], PAIR, PAIR]


@pytest.fixture
def workbook(tmp_path):
    def save(merged=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def rows_of(path, **layout):
    with open_table(path, Layout(**layout)) as table:
        return list(table)


def test_a_title_and_a_margin_leave_the_lines_and_columns_in_place(workbook):
    rows = [[], ["May"], [], ["Text A", "Text B", "Score"], ["A cat", 7, 2.5], ["x", "y"]]
    path = workbook(Pairs=[[None, *row] for row in rows], merged=["B2:D2"])
    found = read_pairs(path, Layout(columns=(2, 3), scale="0-5"))
    assert (found.pairs, found.rows.tolist()) == ((("A cat", "7"), ("x", "y")), [5, 6])
    np.testing.assert_array_equal(found.gold, [2.5, np.nan])


@pytest.mark.parametrize(
    "other",
    [
        {"Sheet1": []},
        {"Sheet1": [["This column alone cannot hold pairs."]] * 9},
        {"Sheet1": [["Author", "Kim"], ["Version", 2], ["Source", "A survey of our users."]]},
        {"Readme": [["How were they rated?", "By three people."]]},
    ],
)
def test_a_sheet_without_pairs_is_passed_over(workbook, caplog, other):
    caplog.set_level("INFO")
    assert len(rows_of(workbook(**other, Data=PAIRS))) == 2
    assert "reading the sheet 'Data'" in caplog.text


@pytest.mark.parametrize("rows", [PAIRS[:2], [PAIR]], ids=["header", "no header"])
def test_two_sheets_of_pairs_need_a_choice(workbook, rows):
    path = workbook(May=PAIRS, June=rows)
    with pytest.raises(DataError, match=r"May, June.*--sheet"):
        rows_of(path, naming="flags")
    assert [len(rows_of(path, sheet=sheet)) for sheet in ("may", 2)] == [2, 1]
    with pytest.raises(DataError, match="no sheet 'July'"):
        rows_of(path, sheet="July")


def test_a_merged_cell_serves_every_row_that_it_spans(workbook):
    rows = [["reference", "answer"], ["One.", "a"], [None, "b"], [], [None, "c"], [None, "d"]]
    found = rows_of(workbook(Answers=rows, merged=["A2:A5"]))
    assert [row.texts for row in found] == [("One.", "a"), ("One.", "b"), ("One.", "c"), ("", "d")]


def test_errors_and_unsaved_formulas_get_no_score_and_stay_in_their_cells(workbook, caplog):
    rows = [["#N/A", "#N/A"], [PAIR[0], "#REF!"], [PAIR[0], None], ['=B2&"!"', "=A2"]]
    found = rows_of(workbook(Pairs=[*PAIRS[:2], *rows]))
    assert [row.skipped for row in found] == [False, True, True, False, True]
    assert [list(row.cells) for row in found[1:]] == rows
    assert "2 rows skipped (spreadsheet error in place of a text): lines 3, 4" in caplog.text
    assert "1 row skipped (formula without a saved value): line 6" in caplog.text


def test_xls_gives_merged_cells_blanks_and_errors_as_xlsx_does(saved):
    rows = [PAIRS[0], ["One.", "a"], ["", "b"], ["", "c"], ["", "d"]]
    error_in_a5 = struct.pack("<5H2B", 0x205, 8, 4, 0, 0, 0x2A, 1)
    merge_a2_a3 = struct.pack("<7H", 0xE5, 10, 1, 1, 2, 0, 0)
    found = rows_of(saved(old_workbook(rows, error_in_a5 + merge_a2_a3), "book"))
    assert [row.texts for row in found[:3]] == [("One.", "a"), ("One.", "b"), ("", "c")]
    assert [row.cells for row in found if row.skipped] == [("#N/A", "d")]


def ods_row(*cells, repeated=1):
    start = f'<table:table-row table:number-rows-repeated="{repeated}">'
    return f"{start}{''.join(cells)}</table:table-row>"


def ods_cell(text, attributes=""):
    start = f'<table:table-cell office:value-type="string" {attributes}>'
    return f"{start}<text:p>{text}</text:p></table:table-cell>"


def test_ods_gives_merged_cells_blanks_errors_and_formulas_as_xlsx_does(saved):
    error = 'table:formula="of:=NA()" office:string-value="" calcext:value-type="error"'
    more = [
        ods_row(ods_cell("One.", 'table:number-rows-spanned="3"'), ods_cell("a")),
        ods_row("<table:covered-table-cell/>", ods_cell("b"), repeated=2),
        ods_row("<table:table-cell/>", ods_cell("c")),
        ods_row(ods_cell("#N/A", f'{error} table:number-columns-repeated="2"')),
        ods_row(ods_cell("d"), '<table:table-cell table:formula="of:=[.A2]"/>'),
        ods_row('<table:table-cell table:number-columns-repeated="16384"/>', repeated=1_048_000),
    ]
    found = rows_of(saved(open_document(PAIRS[:1], "".join(more)), "book.ods"))
    assert [row.texts for row in found[:4]] == [("One.", "a"), *[("One.", "b")] * 2, ("", "c")]
    assert [row.cells for row in found if row.skipped] == [("#N/A", "#N/A"), ("d", "=[.A2]")]


@pytest.fixture
def no_sheet_is_loaded(monkeypatch):
    """calamine would take gigabytes, so the refusal must come first."""
    book = mock.MagicMock()
    sheet = python_calamine.SheetMetadata(
        "Pairs", python_calamine.SheetTypeEnum.WorkSheet, python_calamine.SheetVisibleEnum.Visible
    )
    book.from_filelike().__enter__().sheets_metadata = [sheet]
    monkeypatch.setattr(python_calamine, "CalamineWorkbook", book)
    yield book
    book.from_filelike().__enter__().get_sheet_by_name.assert_not_called()


@pytest.mark.parametrize("strays", [["Z1000000"], ["XFD900"], ["A1048576", "XFD2"]])
def test_a_far_cell_in_xlsx_is_refused_by_its_place(workbook, no_sheet_is_loaded, strays):
    book = openpyxl.load_workbook(path := workbook(Pairs=PAIRS))
    for place in strays:
        book.active[place] = " "
    book.save(path)
    with pytest.raises(DataError, match=f"'Pairs' reaches to {' and '.join(strays)},"):
        rows_of(path)


def test_a_far_cell_in_ods_is_refused_by_its_place(saved, no_sheet_is_loaded):
    gap = '<table:table-cell table:number-columns-repeated="25"/>'
    more = ods_row(gap, repeated=999_996) + ods_row(gap, ods_cell("x"))
    no_sheet_is_loaded.from_filelike.reset_mock()
    with pytest.raises(DataError, match="'Pairs' reaches to Z1000000,"):
        rows_of(saved(open_document(PAIRS, more), "book.ods"))
    no_sheet_is_loaded.from_filelike.assert_not_called()


def test_a_far_cell_in_xls_is_refused_by_its_place(saved, no_sheet_is_loaded):
    rows = [*PAIRS, *[[]] * 59_996, [*[""] * 255, "x"]]
    no_sheet_is_loaded.from_filelike.reset_mock()
    with pytest.raises(DataError, match="'Pairs' reaches to IV60000,"):
        rows_of(saved(old_workbook(rows), "book.xls"))
    no_sheet_is_loaded.from_filelike.assert_not_called()


def test_a_far_cell_with_only_a_style_is_no_obstacle(workbook):
    book = openpyxl.load_workbook(path := workbook(Pairs=PAIRS))
    book.active["XFD1048576"].number_format = "0.0"
    book.save(path)
    assert len(rows_of(path)) == 2


def test_a_workbook_gives_its_cells_as_they_are_shown(tmp_path):
    book = openpyxl.Workbook()
    styled = CellRichText("A ", TextBlock(InlineFont(b=True), "cat."))
    day = datetime.datetime(2024, 5, 1, 9, 30)
    book.active.append(["a", "b", "on", "sum", "seen"])
    book.active.append([styled, "_xD83D__xDE00_", day, "=1+1", True])
    hidden = book.copy_worksheet(book.active)
    hidden.sheet_state = "hidden"
    book.create_chartsheet()
    book.save(tmp_path / "typed.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "typed.xlsx") as typed,
        zipfile.ZipFile(tmp_path / "computed.xlsx", "w") as computed,
    ):
        for part in typed.namelist():
            computed.writestr(
                part, re.sub(rb"</f><v ?(/>|></v>)", b"</f><v>2</v>", typed.read(part))
            )
    with open_table(tmp_path / "computed.xlsx") as table:
        assert [row.cells for row in table] == [("A cat.", "😀", day, 2, True)]
