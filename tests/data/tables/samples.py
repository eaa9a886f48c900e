"""Tables of any Unicode for Hypothesis, and writers and readers that share no code with ours."""

import csv
import io
import json
import re
import struct
import zipfile
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.parquet as pq
from hypothesis import strategies as st

ENDINGS = ["csv", "tsv", "jsonl", "xlsx", "parquet"]
NAMES = ["text_a", "text_b", "note"]

_TROUBLE = [
    *"\"',;|\t\n\r =+-@#\\_\x01\x0b\x1c\x85\xa0\u2028\uffff😀é",
    *["\r\n", "NA", "007", "1e3", "-3", "1.10", "12345678901.123456789", "TRUE", "#N/A", "sep=;"],
    *["_x0041_", "_x0041", "x005F_", "_xD83D_", "&amp;", "]]>", "\\ud83d", '{"a"', "A cat sat."],
]


def texts(without=""):
    """NUL is refused in text files, and a byte-order mark is no part of a line that it starts."""
    without += "\0\ufeff"
    trouble = st.sampled_from([piece for piece in _TROUBLE if set(piece).isdisjoint(without)])
    anything = st.text(st.characters(codec="utf-8", exclude_characters=without), max_size=4)
    return st.lists(trouble | anything, max_size=4).map("".join)


def tables(cells=None):
    row = st.lists(texts() if cells is None else cells, min_size=3, max_size=3)
    return st.lists(row.filter(lambda cells: "".join(cells).strip()), min_size=1, max_size=5)


def delimited(rows, delimiter=",", ending="\n", quote_all=False):
    def spell(cell):
        needs_quotes = quote_all or set(cell) & {delimiter, '"', "\r", "\n"}
        return '"' + cell.replace('"', '""') + '"' if needs_quotes else cell

    return "".join(delimiter.join(map(spell, row)) + ending for row in rows)


def json_lines(rows, ending="\n", ascii=False):
    objects = (dict(zip(rows[0], row, strict=True)) for row in rows[1:])
    return "".join(json.dumps(each, ensure_ascii=ascii) + ending for each in objects)


_SMALL_PAGES = {
    "write_page_checksum": True,
    "use_dictionary": False,
    "data_page_size": 1,
    "write_batch_size": 20,
}


def parquet(rows):
    stream = io.BytesIO()
    columns = [list(column) for column in zip(*rows[1:], strict=True)]
    pq.write_table(pa.table(columns, names=rows[0]), stream, **_SMALL_PAGES)
    return stream.getvalue()


_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_PART = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_NOT_XML = r"[\x00-\x08\x0b-\x1f\ufffe\uffff]"


def workbook(rows):
    """As Excel writes one: the cells point into a table of strings, escaped as ECMA-376 says."""
    strings = {cell: None for row in rows for cell in row}
    places = {cell: place for place, cell in enumerate(strings)}
    cells = ("".join(f'<c t="s"><v>{places[cell]}</v></c>' for cell in row) for row in rows)
    sheet = "".join(f'<row ht="15">{row}</row>' for row in cells)
    special = re.compile(rf"{_NOT_XML}|_(?=x[0-9A-Fa-f]{{4}}(_|{_NOT_XML}))")
    escaped = (escape(special.sub(lambda c: f"_x{ord(c[0]):04X}_", cell)) for cell in strings)
    items = "".join(f'<si><t xml:space="preserve">{text}</t></si>' for text in escaped)
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{_PACKAGE}/content-types">'
        f'<Override PartName="/xl/workbook.xml" ContentType="{_PART}.sheet.main+xml"/>'
        f'<Override PartName="/xl/sharedStrings.xml" '
        f'ContentType="{_PART}.sharedStrings+xml"/></Types>',
        "_rels/.rels": f'<Relationships xmlns="{_PACKAGE}/relationships">'
        f'<Relationship Id="book" Type="{_OFFICE}/officeDocument" Target="xl/workbook.xml"/>'
        "</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_OFFICE}"><sheets>'
        '<sheet name="Pairs" sheetId="1" r:id="one"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="{_PACKAGE}/relationships">'
        f'<Relationship Id="one" Type="{_OFFICE}/worksheet" Target="sheet.xml"/></Relationships>',
        "xl/sheet.xml": f'<worksheet xmlns="{_MAIN}"><dimension ref="A1"/>'
        f"<sheetData>{sheet}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f'<sst xmlns="{_MAIN}">{items}</sst>',
    }
    return _zipped(parts)


def open_document(rows, more=""):
    """An ods workbook of texts, with `more` rows that are given as XML."""
    office = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{office}:{name}:1.0"' for name in ("office", "table", "text"))
    spaces += (
        ' xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"'
    )
    filled = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    cells = ((filled.format(escape(c)) if c else "<table:table-cell/>" for c in r) for r in rows)
    table = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in cells)
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": f'<manifest:manifest xmlns:manifest="{office}:manifest:1.0"/>',
        "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Pairs">{table}{more}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>",
    }
    return _zipped(parts)


def old_workbook(rows, more=b""):
    """An xls workbook of a few texts and `more` BIFF8 records, in a compound file of one stream."""

    def record(kind, content=b""):
        return struct.pack("<HH", kind, len(content)) + content

    def start(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    def book(sheet_offset):
        listing = record(0x85, struct.pack("<IHBB", sheet_offset, 0, 5, 0) + b"Pairs")
        style = record(0xE0, struct.pack("<HHH14x", 0, 0, 0xFFF4))
        return start(5) + style + listing + record(0x0A)

    def entry(name, kind, child, first, size):
        spelt = f"{name}\0".encode("utf-16-le")
        return struct.pack(
            "<64sHBBiii36xiQ", spelt, len(spelt), kind, 1, -1, -1, child, first, size
        )

    labels = b"".join(
        record(0x204, struct.pack("<HHHHB", y, x, 0, len(cell), 1) + cell.encode("utf-16-le"))
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
        if cell
    )
    stream = (book(len(book(0))) + start(0x10) + labels + more + record(0x0A)).ljust(4096, b"\0")
    sizes = struct.pack("<5H10x8i", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(16) + sizes + bytes(4)
    chains = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    folder = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    return header.ljust(512, b"\xff") + chains.ljust(512, b"\xff") + folder + bytes(256) + stream


def _zipped(parts):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in parts.items():
            method = zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return stream.getvalue()


WRITERS = {
    "csv": lambda rows: delimited(rows).encode(),
    "tsv": lambda rows: delimited(rows, "\t").encode(),
    "jsonl": lambda rows: json_lines(rows).encode(),
    "xlsx": workbook,
    "parquet": parquet,
}


def read_back(path):
    """The header and rows of a file that we wrote."""
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as archive:
            sheet = ElementTree.fromstring(archive.read("xl/worksheets/sheet1.xml"))
        return [_sheet_row(row) for row in sheet.iterfind(".//{*}row")]
    if path.suffix in (".csv", ".tsv"):
        with path.open(encoding="utf-8-sig", newline="") as stream:
            return list(csv.reader(stream, delimiter="," if path.suffix == ".csv" else "\t"))
    if path.suffix == ".jsonl":
        objects = [json.loads(line, parse_constant=int) for line in path.read_bytes().splitlines()]
    else:
        objects = pq.read_table(path).to_pylist()
    return [list(objects[0]), *(list(each.values()) for each in objects)]


def _sheet_row(row):
    values = {}
    for cell in row:
        assert cell.find("{*}f") is None, "A text became a formula."
        text = re.sub("_x([0-9A-Fa-f]{4})_", lambda c: chr(int(c[1], 16)), "".join(cell.itertext()))
        values[ord(cell.get("r")[0]) - ord("A")] = float(text) if cell.get("t") == "n" else text
    return [values.get(at, "") for at in range(max(values) + 1)]
