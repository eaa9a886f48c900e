import bz2
import csv
import gzip
import io
import json
import logging
import lzma
import sys

import numpy as np
import pytest

from sts.data.tables.layout import Layout
from sts.data.tables.reading import read_pairs
from sts.data.tables.table import open_table
from sts.errors import ConfigError, DataError
from tests.data.tables.samples import old_workbook, open_document

PAIRS = (("The café is open, I think.", "It is open."), ('He said "no".', "He said nothing."))
CLEAN = (
    'text_a,text_b,score\n"The café is open, I think.",It is open.,3.5\n'
    '"He said ""no"".",He said nothing.,0.25\n'
)
BODY = CLEAN.partition("\n")[2]
SEMICOLONS = (
    "text_a;text_b;score\nThe café is open, I think.;It is open.;3,5\n"
    '"He said ""no"".";He said nothing.;0,25\n'
)
TABS = 'The café is open, I think.\tIt is open.\t3.5\nHe said "no".\tHe said nothing.\t0.25\n'
JSONL = (
    '{"id": 1, "s2": "It is open.", "s1": "The café is open, I think.", "gold": 3.5}\n\n'
    '{"s1": "He said \\"no\\".", "s2": "He said nothing.", "gold": "0.25"}\n'
)
OBJECTS = [json.loads(line) for line in JSONL.splitlines() if line]
SAVED_FORMS = {
    "clean.csv": CLEAN,
    "semicolons.csv": SEMICOLONS,
    "declared-delimiter.csv": "sep=;\n" + SEMICOLONS,
    "no-header-semicolons.csv": SEMICOLONS.partition("\n")[2],
    "byte-order-mark.csv": CLEAN.encode("utf-8-sig"),
    "utf-16.txt": TABS.encode("utf-16"),
    "utf-16-unmarked.csv": CLEAN.encode("utf-16-be"),
    "windows.csv": CLEAN.encode("cp1252"),
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "empty-rows.csv": "\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "empty-columns.csv": CLEAN.replace("\n", ",,\n"),
    "title.csv": "Pairs rated in May,,\nBy,Kim\n\n" + CLEAN,
    "other-case.csv": "TEXT A , Text-B,SCORE\n" + BODY,
    "other-language.csv": "Satz eins,Satz zwei,Wert\n" + BODY,
    "no-header.csv": BODY,
    "repeated-header.csv": CLEAN.replace("3.5\n", "3.5\ntext_a,text_b,score\n"),
    "spaced.csv": CLEAN.replace(",t", ", t").replace(",s", ", s").replace(",I", ", I")
    .replace(",H", ", H").replace(".,", "., "),
    "unquoted.tsv": TABS,
    "quoted.tsv": TABS.replace('He said "no".', '"He said ""no""."'),
    "tabs.csv": TABS,
    "objects.jsonl": JSONL,
    "objects": JSONL,
    "objects.json": JSONL,
    "array.json": json.dumps(OBJECTS, indent=1),
    "array": json.dumps(OBJECTS),
    "packed.csv.gz": gzip.compress(SEMICOLONS.encode("cp1252")),
    "packed.jsonl.bz2": bz2.compress(JSONL.encode()),
    "packed.xz": lzma.compress(TABS.encode()),
    "title-with-comma.csv": "Rated by Kim, Lee, and Max\n" + CLEAN,
    "wide-title.csv": "Rated in May, June, July, and August\n\n" + CLEAN,
    "title-and-other-language.csv": "Paare, Mai, Juni\n\nSatz eins,Satz zwei,Wert\n" + BODY,
    "numbered-columns.csv": "0,1,2\n" + BODY,
    "row-names.csv": CLEAN.replace('\n"The', '\n1,"The').replace('\n"He', '\n2,"He'),
    "row-names.tsv": "eins\tzwei\tWert\n101\t" + TABS.replace("3.5\n", "3.5\n102\t"),
    "one-trailing-comma.csv": CLEAN.replace("0.25", "0.25,"),
    "old.xls": old_workbook(list(csv.reader(io.StringIO(CLEAN)))),
    "open.ods": open_document(list(csv.reader(io.StringIO(CLEAN)))),
}  # fmt: skip


def scored(*scores):
    return "a;b;score\n" + "".join(f"A cat.;A dog.;{score}\n" for score in scores)


@pytest.mark.parametrize("name", SAVED_FORMS)
def test_files_as_people_save_them_read_as_the_clean_one(saved, name):
    found = read_pairs(saved(SAVED_FORMS[name], name))
    assert (found.pairs, found.gold.tolist(), found.scale) == (PAIRS, [3.5, 0.25], (0, 5))


@pytest.mark.parametrize("content", [CLEAN, TABS, JSONL])
def test_standard_input(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert read_pairs("-").pairs == PAIRS


@pytest.mark.parametrize("ending", ["", '"'], ids=["unclosed", "closed on the next line"])
def test_a_tab_separated_field_may_open_with_a_quote(saved, ending):
    found = read_pairs(saved(f'A cat.\t"It sat\t1\nA dog.\tIt ran{ending}\t2\n', "pairs.tsv"))
    assert found.pairs == (("A cat.", '"It sat'), ("A dog.", f"It ran{ending}"))


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_rows_keep_their_lines_around_a_cell_of_several(saved, delimiter):
    found = read_pairs(saved('a|b\n"One.\nTwo."|Three.\n\nFour.|Five.\n'.replace("|", delimiter)))
    assert found.pairs == (("One.\nTwo.", "Three."), ("Four.", "Five."))
    assert found.rows.tolist() == [2, 5]


def test_texts_that_look_like_other_things_stay_text(saved):
    assert read_pairs(saved("a,b,score\nNA,null,1\n007,1e3,2\n")).pairs == (
        ("NA", "null"),
        ("007", "1e3"),
    )


@pytest.mark.parametrize(
    ("scores", "gold", "scale"),
    [
        (["", "NA", "0", "4"], [np.nan, np.nan, 0, 4], (0, 5)),
        (["0.2", "1"], [0.2, 1], (0, 1)),
        (["1", "4.5"], [1, 4.5], (1, 5)),
        (["12", "80"], [12, 80], (0, 100)),
        (["12%", "80 %"], [12, 80], (0, 100)),
        (["−0,5", "1,000"], [-0.5, 1], (-1, 1)),
        (["３．５", "０"], [3.5, 0], (0, 5)),
        (["Yes", "no", "TRUE", "false"], [1, 0, 1, 0], (0, 1)),
    ],
)
def test_scores_and_their_scale(saved, caplog, scores, gold, scale):
    caplog.set_level(logging.INFO)
    found = read_pairs(saved(scored(*scores)))
    np.testing.assert_array_equal(found.gold, gold)
    assert found.scale == scale
    assert f"scores from 'score', on the scale {found.scale} (inferred" in caplog.text
    assert "texts from 'a' and 'b'" in caplog.text


@pytest.mark.parametrize(
    ("content", "layout", "message"),
    [
        (scored(3, 6), {"scale": "0-5"}, "line 3: the score 6 is outside the scale 0-5"),
        (scored(*[0, 5] * 15, 45), {}, "line 32: the score 45.*--scale"),
        (scored(*[0, 5] * 15, -1), {}, "line 32: the score -1"),
        (scored(3, "high"), {}, "line 3: the score 'high'"),
        (scored(3, "1e999"), {}, "line 3: the score '1e999'"),
        (scored("yes", 4), {}, "line 3.*others are yes or no"),
        (scored("1,250"), {}, "line 2.*--decimal"),
        (CLEAN + "One, two.,Three.,4\n", {}, "line 4: 4 cell.*the table has 3"),
        (CLEAN + "Alone.\n", {}, "line 4: 1 cell"),
        (CLEAN + '"Open,Three.,4\nMore.,More.,2\n', {}, "line 4: a quote is unclosed"),
        (CLEAN + "x" * 200_000 + ",y,1\n", {}, "line 4.*200,000 characters.*--max-characters"),
        (CLEAN, {"max_characters": 20}, "line 2"),
        (CLEAN.encode() + b"\xe9,e,1\n", {"encoding": "utf-8"}, "line 4.*--encoding"),
        (
            b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
            {},
            "line 1: this is not utf-8 text.*--encoding",
        ),
        (CLEAN, {"columns": ["text_a", "txt"]}, "no column 'txt'.*2 'text_b'"),
        ("question,reference,answer\nWhy is it so?,It just is.,It is not.\n", {}, "--columns"),
        ("a,b,kim,lee\nA cat.,A dog.,1,2\n", {}, "3 'kim', 4 'lee'.*--label"),
        ("cat,dog\nsofa,couch\n", {}, "line 1: cannot tell.*--header"),
        ("a,b,task\nA cat.,A dog.,\n", {"group": "task"}, "line 2: the group"),
        (
            JSONL + '{"s1": "A cat.", "s2": ["A dog."]}\n',
            {"format": "jsonl"},
            "line 4: no text in 's2'",
        ),
        (JSONL + '{"s1": \n', {"format": "jsonl"}, "line 4: JSON Lines"),
        ('[{"a": "x"}, 7]', {"format": "json"}, "item 2: a JSON array needs one whole object"),
        ('[{"a": "x"} {"a": "y"}]', {"format": "json"}, "item 2.*a comma"),
        ('[{"a": "x"},\n{"a": "y', {"format": "json"}, "item 2.*Unterminated"),
        ('[{"a": "x"}]\n[{"a": "y"}]', {"format": "json"}, "the array has ended"),
        (gzip.compress(CLEAN.encode())[:-9], {}, "Cannot read.*ended before"),
        (CLEAN + "Total,,13.75\n", {}, "line 4: this looks like a total"),
        ("A cat.,A dog.,#DIV/0!\n" + BODY, {}, "line 1: cannot tell"),
        (CLEAN + "A cat.\0,A dog.,1\n", {}, "line 4.*NUL"),
        ("text_a,text_b\n", {}, "no rows"),
        ("", {}, "no rows"),
        (b"PK\x03\x04 cut short", {}, "not a readable xlsx"),
        (b"PAR1\x15 cut short", {}, "not a readable Parquet"),
        (b"\xd0\xcf\x11\xe0", {}, "Save it as xlsx"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_bad_input_is_refused_with_its_place(saved, content, layout, message):
    with pytest.raises(DataError, match=message):
        read_pairs(saved(content), Layout(**layout, naming="flags"))


def test_options_settle_what_is_ambiguous(saved):
    path = saved("кот|пёс|1,250|x\nдом|сад|2,500|y\n".encode("cp1251"))
    options = {"encoding": "cp1251", "delimiter": "|", "header": False, "decimal": "comma"}
    found = read_pairs(path, Layout(columns=(2, "1"), label=3, group=4, **options))
    assert found.pairs == (("пёс", "кот"), ("сад", "дом"))
    assert found.gold.tolist() == [1.25, 2.5]
    assert found.select(np.array([False, True])).groups == ("y",)


@pytest.mark.parametrize(
    "options",
    [{"scale": "5-0"}, {"format": "doc"}, {"encoding": "x"}, {"delimiter": "ab"}, {"decimal": ";"}],
)
def test_impossible_options_are_refused(options):
    with pytest.raises(ConfigError):
        Layout(**options)


@pytest.mark.parametrize("header", ["pair_ID,x,y\n", ",x,y\n", ""])
def test_ids_are_not_scores(saved, header):
    rows = "".join(f"{n},A cat sat down.,A dog ran off.\n" for n in (1, 2, 3))
    assert np.isnan(read_pairs(saved(header + rows)).gold).tolist() == [True] * 3


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("notes.txt", "Well, it broke.\n\nNo, it works.\n", ["Well, it broke.", "No, it works."]),
        ("one.csv", 'text\n"Well, it broke."\nFine.\n', ["Well, it broke.", "Fine."]),
        ("tickets.csv", "id,owner,problem\nT-1,Kim Lee,The fan is loud\n", ["The fan is loud"]),
        ("export", "id,text\n1,It broke.\n", ["It broke."]),
    ],
)
def test_one_column_of_text(saved, name, content, texts):
    with open_table(saved(content, name), texts=1) as table:
        assert [row.texts[0] for row in table] == texts
        assert len(table) == len(texts)


def test_commas_in_plain_text_do_not_make_pairs(saved):
    with pytest.raises(DataError, match="Cannot find two columns"):
        read_pairs(saved("A cat sat, then left.\nA dog ran, then slept.\n", "notes.txt"))


def test_odd_rows_are_reported(saved, caplog):
    found = read_pairs(saved(CLEAN + "\n,A dog.,1\nA cat.,A dog.\n"))
    assert found.rows.tolist() == [2, 3, 5, 6]
    for oddity in ("header: line 4", "empty text: line 5", "blank: line 6"):
        assert oddity in caplog.text


def test_a_semeval_file_finds_its_gold(saved):
    path = saved(' A cat.\t"A dog."\tnote\nOne.\tTwo.\tnote\n', "STS.input.surprise.SMT.txt")
    assert np.isnan(read_pairs(path).gold).all()
    saved("1\n\n", "STS.gs.surprise.SMT.txt")
    found = read_pairs(path)
    assert (found.name, found.scale, found.pairs[0]) == ("SMT", (0, 5), (" A cat.", '"A dog."'))
    np.testing.assert_array_equal(found.gold, [1, np.nan])
    saved("1\n", "STS.gs.surprise.SMT.txt")
    with pytest.raises(DataError, match=r"STS\.gs\.surprise\.SMT\.txt has no line 2"):
        read_pairs(path)


def test_line_aligned_files(saved):
    first, second = saved("One,\ttwo\n\nThree\n\n", "a.txt"), saved("1\n\n3", "b.txt")
    expected = (("One,\ttwo", "1"), ("", ""), ("Three", "3"))
    assert read_pairs([first, second]).pairs == read_pairs(f"{first}+{second}").pairs == expected
    with pytest.raises(DataError, match=r"c\.txt has no line 3"):
        read_pairs([first, saved("1\n2\n", "c.txt")])
