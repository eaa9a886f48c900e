"""What is inferred is right and is said, or else the advice works."""

import json

import pytest

from sts.data.tables.cells import LONGEST_ROW
from sts.data.tables.layout import Layout
from sts.data.tables.table import open_table
from sts.errors import DataError
from tests.data.tables.samples import ENDINGS, NAMES, WRITERS

SUN, MOON = "The sun is a star.", "The moon is a rock."


def texts_of(path, count=2, **layout):
    with open_table(path, Layout(**layout, naming="flags"), count) as table:
        return [row.texts if count > 1 else row.texts[0] for row in table]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("pupil,reference,answer\nKim Lee,It has 8 legs.,8\nMax Roe,It has 8 legs.,6\n", None),
        ("name,model answer,response\nKim,It has 8 legs.,8\nMax,It has 8 legs.,6\n", None),
        ("team,solution,answer\nred,It has 8 legs.,8\nblue,It has 8 legs.,6\n", None),
        (f"Submitted,Why is it bright?\n2024-03-01 09:00,{SUN}\n2024-03-02,{MOON}\n", [SUN, MOON]),
        (f"Who,Name a fact about the sky.\na@b.org,{SUN}\nc@d.org,{MOON}\n", [SUN, MOON]),
        (f"2024-03-01,{SUN}\n2024-03-02,{MOON}\n", [SUN, MOON]),
        (f"Student name,Class,Answer\nMary Ann Lee,7,{SUN}\n", [SUN]),
        (f"sentence1,sentence2,1,2\n{SUN},{MOON},3,4\n", [(SUN, MOON)]),
        (f"Why is my screen dark?\n{SUN}\n", ["Why is my screen dark?", SUN]),
        (f"T-1, {SUN}\nT-2, {MOON}\n", [SUN, MOON]),
        ("It rose,then set.\nIt shone,a bit.\n", ["It rose,then set.", "It shone,a bit."]),
        (f"title,answer_category\n{SUN},sky\n", [SUN]),
        ("cat,dog,4\nanswer,reply,3\n", [("cat", "dog"), ("answer", "reply")]),
        (f"Sky facts, May\nold,new\n{SUN},{MOON}\n", [(SUN, MOON)]),
        (f"Sky facts, May\nBy Kim, 7b\n\nold,new\n{SUN},{MOON}\n", [(SUN, MOON)]),
        (f"1, {SUN}\n2, {MOON}\n", [SUN, MOON]),
        (f"name,description\nPaper lamp,{SUN}\n", [("Paper lamp", SUN)]),
        (f"keyword,title,clicks\nsun,{SUN},17\n", [("sun", SUN)]),
        (f"premise,hypothesis,answer\n{SUN},{MOON},no\n", [(SUN, MOON)]),
        (f"id,comment,response\n1,{SUN},3\n", [SUN]),
        (f"Nom,Expliquez le ciel.\nKim Lee,{SUN}\n", [SUN]),
        ("You are so kind\nThe sun is a star\n", ["You are so kind", "The sun is a star"]),
        (f"0\n{SUN}\n", [SUN]),
        (f"text\n{SUN}\nIt is 6,000 degrees hot.\n", [SUN, "It is 6,000 degrees hot."]),
        (
            f"Is my lamp on?,Is it on?\n{SUN},{MOON}\n",
            [("Is my lamp on?", "Is it on?"), (SUN, MOON)],
        ),
        (f"Answers, Year 9\ntext_a,text_b\n{SUN},{MOON}\n", [(SUN, MOON)]),
        (f"Name, Group\ntext_a,text_b\n{SUN},{MOON}\n", [(SUN, MOON)]),
        (f"Student,ID,Essay\n    Points Possible,,10\nKim,1,{SUN}\n", [SUN]),
        (f'"a"\t"b"\n"1"\t"Say \\"sun\\""\t"{MOON}"\n', [('Say "sun"', MOON)]),
        (f'"a","b"\n"C:\\","{MOON}"\n', [("C:\\", MOON)]),
        (f'"a","b"\n"{MOON}","C:\\"\n', [(MOON, "C:\\")]),
        (f",0\n0,{SUN}\n1,{MOON}\n", [SUN, MOON]),
        (f"text_a,text_b,remark\n{SUN},{MOON},\n{SUN},{MOON},,\n", [(SUN, MOON)] * 2),
        (f'ResponseId,Q1\nResponse ID,Why?\n{{"ImportId":1}},{{"ImportId":2}}\nR_1,{SUN}', [SUN]),
        (f"Respondent ID,Why is it bright?\n,Open-Ended Response\n118,{SUN}\n", [SUN]),
        (f"{SUN}, {MOON}\n{MOON}, {SUN}\n", [(SUN, MOON), (MOON, SUN)]),
    ],
)
def test_the_texts_are_found(saved, content, texts):
    texts = texts or [("It has 8 legs.", "8"), ("It has 8 legs.", "6")]
    assert texts_of(saved(content), 1 if isinstance(texts[0], str) else 2) == texts


@pytest.mark.parametrize(
    "header",
    [
        "What did you learn?,What surprised you?",
        "Your view before the lesson,Your view after the lesson",
        "Describe the sun.,Describe the moon.",
        "The answer of the pupil,The answer in the book",
        "Opinion before the first lesson,Opinion after the last lesson",
    ],
)
def test_a_header_of_sentences_is_asked_about(saved, header):
    path = saved(f"{header}\n" + f"{SUN},{MOON}\n" * 2)
    with pytest.raises(DataError, match=r"line 1: cannot tell.*--header or --no-header"):
        texts_of(path)
    assert texts_of(path, header=True) == [(SUN, MOON)] * 2
    assert len(texts_of(path, header=False)) == 3


@pytest.mark.parametrize(
    "content",
    [
        f"question,reference,answer\nHow many legs has it?,{SUN},8\n",
        f"house,reference,attempt\nRed,{SUN},8\n",
        f"wer,Vorlage,Versuch\nKim,{SUN},8\nMax,{SUN},6\n",
        f"student,answer\nKim Lee,{SUN}\n",
        f"who,what\nkim@example.org,{SUN}\n",
    ],
)
def test_doubtful_columns_are_asked_about(saved, content):
    with pytest.raises(DataError, match="Choose with --columns"):
        texts_of(saved(content))
    assert texts_of(saved(content), columns=(2, 1))[0][0] == SUN


@pytest.mark.parametrize("header", ["", "text\n"])
@pytest.mark.parametrize("name", ["tickets.csv", "tickets.tsv"])
def test_commas_in_one_column_are_punctuation(saved, header, name):
    lines = ["The fan is loud, very loud.", "Hello, Kim, it cost 1,200.", "No, it broke, again."]
    path = saved(header + "\n".join(lines), name)
    assert texts_of(path, 1) == texts_of(path, 1, columns=[1]) == lines
    with pytest.raises(DataError, match="Cannot find two columns"):
        texts_of(path)


def test_a_delimiter_that_is_named_is_never_punctuation(saved, caplog):
    caplog.set_level("INFO")
    path = saved("The fan is loud, very loud.\nThe fan is off, at last.\n")
    assert texts_of(path, 1)[0] == "The fan is loud, very loud."
    assert "use --delimiter ," in caplog.text
    assert texts_of(path, delimiter=",")[0] == ("The fan is loud", "very loud.")


@pytest.mark.parametrize(
    ("usual", "shifted"),
    [
        (f"{SUN},{MOON},", f"Yes, it is a star.,{MOON},"),
        (f"{SUN},{MOON},", f"It is 6,000 degrees hot.,{MOON},"),
        (f"{SUN},{MOON}", f"Yes, it is a star.,{MOON}"),
        (f"{SUN},{MOON},,,", f"Yes, it is a star.,{MOON},,,"),
    ],
)
def test_a_row_that_a_comma_has_shifted_is_named(saved, usual, shifted):
    path = saved(f"text_a,text_b,remark\n{usual}\n{shifted}\n{usual}\n")
    with pytest.raises(DataError, match=r"line 3: .*needs quotes"):
        texts_of(path)


def test_a_comma_in_every_row_is_not_taken_for_row_names(saved):
    with pytest.raises(DataError, match=r"line 2: .*needs quotes"):
        texts_of(saved("id,text\n1,The fan is loud, very loud.\n2,It is off, at last.\n"), 1)


def test_one_odd_comma_does_not_make_columns(saved):
    lines = ["No, the fan is still loud", "Order no 5,sent twice", "It is broken, Model X"]
    assert texts_of(saved("\n".join(lines)), 1) == lines


def test_lines_that_may_be_whole_are_read_so_as_advised(saved):
    lines = ["The fan is loud,please send help", "Order no 5,sent to us twice"]
    path = saved("\n".join(lines))
    with pytest.raises(DataError, match="each line whole with --format text"):
        texts_of(path, 1)
    assert texts_of(path, 1, format="text") == lines


def test_a_web_page_that_is_called_a_workbook_is_refused(saved):
    with pytest.raises(DataError, match="is in HTML or XML"):
        texts_of(saved(f"<table>\n<tr><td>{SUN}</td></tr>\n</table>\n", "tickets.xls"), 1)


def test_a_word_above_dates_of_any_form_may_be_a_header(saved):
    path = saved(f"Zeit,Erkläre die Sonne.\n2 Jan 2024,{SUN}\n3 Jan 2024,{MOON}\n")
    with pytest.raises(DataError, match="Say so with --header"):
        texts_of(path, 1, columns=[2])
    assert texts_of(path, 1, columns=[2], header=True) == [SUN, MOON]


def test_a_shift_that_leaves_the_width_alone_is_reported(saved, caplog):
    texts_of(saved(f"text_a,text_b,remark\n{SUN},{MOON},\nYes, it is a star.,{MOON}\n"))
    assert "as if a comma had split it: line 3" in caplog.text


def test_the_advice_about_a_header_works_below_a_title_with_a_comma(saved):
    path = saved("Pets, May\nalt,neu\ncat,dog\n")
    with pytest.raises(DataError, match="Say so with --header"):
        texts_of(path)
    assert texts_of(path, header=True) == [("cat", "dog")]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Wczoraj padał śnieg i było bardzo ślisko."),
        ("cp1251", "Поезд пришёл в город вовремя."),
        ("cp1252", "It’s “only” £5 at the café."),
        ("cp932", "猫がソファで寝ている。"),
    ],
)
def test_an_old_encoding_is_read_and_shown(saved, caplog, encoding, text):
    content = f"text_a,text_b\n{text},{text}\n"
    assert texts_of(saved(content.encode(encoding))) == [(text, text)]
    assert f"is read as {encoding}" in caplog.text
    assert "use --encoding" in caplog.text


def test_a_mixture_of_encodings_is_refused_with_its_line(saved):
    path = saved("text_a,text_b\ncafé,tea\n".encode() + "café,tea\n".encode("cp1252"))
    with pytest.raises(DataError, match=r"line 3: this is not utf-8.*--encoding"):
        texts_of(path)


TICKETS = "".join(f"Ticket {n} is about a printer.,Order {n} has shipped.\n" for n in range(8000))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_be_far_down(saved, encoding):
    text = "It’s “only” £5 at the café."
    path = saved(f"text_a,text_b\n{TICKETS}{text},{text}\n".encode(encoding))
    assert texts_of(path)[-1] == (text, text)


def test_beyond_what_chardet_examines_a_file_is_utf8_or_is_refused(saved, monkeypatch):
    monkeypatch.setattr("sts.data.tables.decoding._EXAMINED_BYTES", 1000)
    content = f"text_a,text_b\n{TICKETS}café,tea\n"
    assert texts_of(saved(content))[-1] == ("café", "tea")
    with pytest.raises(DataError, match=r"line 8002: this is not utf-8.*--encoding"):
        texts_of(saved(content.encode("cp1252")))


@pytest.mark.parametrize("text", ["a ~{ab~} b", "a +AOkA6Q- b", "\x1b[32mDone.\x1b[0m"])
def test_ascii_is_read_as_it_is(saved, caplog, text):
    assert texts_of(saved(f"text_a,text_b\n{text},{SUN}\n")) == [(text, SUN)]
    assert "is read as" not in caplog.text


def test_a_missing_key_is_an_empty_text(saved, caplog):
    objects = [{"right": MOON}, {"left": SUN, "right": MOON}]
    path = saved("\n".join(map(json.dumps, objects)), "pairs.jsonl")
    assert texts_of(path) == [("", MOON), (SUN, MOON)]
    assert "1 row with an empty text: line 1" in caplog.text


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("piece", [1, 7, 50])
def test_an_array_is_read_whole_wherever_its_pieces_end(saved, monkeypatch, piece, indent):
    monkeypatch.setattr("sts.data.tables.jsonl._PIECE", piece)
    objects = [
        {"a": f'é "😀" ]}}, {n}' * n, "b": SUN, "n": [-1.5e-7, None, True]} for n in range(9)
    ]
    path = saved(json.dumps(objects, indent=indent), "pairs.json")
    assert texts_of(path) == [(each["a"], SUN) for each in objects]


@pytest.mark.parametrize("indent", [None, 1])
def test_json_of_another_shape_is_told_which_to_have(saved, indent):
    path = saved(json.dumps({"a": {"0": SUN}, "b": {"0": MOON}}, indent=indent), "pairs.json")
    with pytest.raises(DataError, match="one object for each row"):
        texts_of(path)


@pytest.mark.parametrize("error", ["#N/A", "#DIV/0!", "#NV", "#¿NOMBRE?", "#ЗНАЧ!", "Err:502"])
def test_spreadsheet_errors_in_a_text_file_get_no_score(saved, error):
    with open_table(saved(f"text_a,text_b\n{error},{error}\n{SUN},#1\n")) as table:
        assert [row.skipped for row in table] == [True, False]


def test_every_text_that_is_too_long_is_named_and_can_be_skipped_or_cut(saved, caplog):
    path = saved("text_a,text_b\n" + f"One.,Two.\n{SUN},Two.\n" * 3)
    with pytest.raises(DataError, match=r"lines 3, 5, 7: .*--too-long skip or --too-long cut"):
        texts_of(path, max_characters=7)
    for choice, texts in {"skip": ("", ""), "cut": ("The sun", "Two.")}.items():
        with open_table(path, Layout(max_characters=7, too_long=choice)) as table:
            short, long = list(table)[:2]
            assert table.has_notes
        assert (short.note, short.skipped) == ("", False)
        assert (long.cells[0], long.texts, long.skipped) == (SUN, texts, choice == "skip")
        assert f"({long.note}): lines 3, 5, 7" in caplog.text


@pytest.mark.parametrize("ending", [*ENDINGS, "json"])
def test_a_huge_cell_is_refused_as_too_long(saved, ending):
    rows = [NAMES, [SUN, MOON, ""], [SUN, ("x" * 100_000 + "\n") * (LONGEST_ROW // 90_000), ""]]
    objects = [dict(zip(NAMES, row, strict=True)) for row in rows[1:]]
    content = json.dumps(objects) if ending == "json" else WRITERS[ending](rows)
    with pytest.raises(DataError, match=r"line [23]: .*too long"):
        texts_of(saved(content, f"pairs.{ending}"))


def test_the_rule_of_a_markdown_table_is_no_row(saved):
    assert texts_of(saved(f"|a|b|\n|---|:--:|\n|{SUN}|{MOON}|\n")) == [(SUN, MOON)]


def test_unnamed_numbers_beside_names_and_a_model_answer_are_asked_about(saved):
    rows = [f"{name},It boils at 100 degrees.,{n}" for name, n in (("Ida", 100), ("Oz", 90))]
    with pytest.raises(DataError, match="Choose with --columns"):
        texts_of(saved("\n".join(rows)))
