"""Tests tables with one text in each row, which several columns may make up."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sts.data.tables.chats import cell_text
from sts.data.tables.layout import Layout
from sts.data.tables.table import open_records
from sts.errors import DataError

PLACES = "home,work,note\nLeeds,,a\n ,Leeds,b\nNew York,'=Old Town,c\n"


@pytest.mark.parametrize(
    ("settings", "last"),
    [
        ({}, ("New York", "=Old Town")),
        ({"max_characters": 13, "too_long": "cut"}, ("New York", "=Old")),
        ({"max_characters": 6, "too_long": "cut"}, ("New Yo", "")),
        ({"max_characters": 6, "too_long": "skip"}, ("", "")),
    ],
)
def test_fields_keep_the_columns_of_a_record_apart(tmp_path, settings, last):
    (path := tmp_path / "places.csv").write_text(PLACES)
    with open_records(path, Layout(columns=("home", "work"), **settings)) as table:
        assert [table.fields(row) for row in table] == [("Leeds", ""), ("", "Leeds"), last]


def test_one_column_is_one_field(tmp_path):
    (path := tmp_path / "places.csv").write_text(PLACES)
    with open_records(path, Layout(columns=("home",))) as table:
        assert [table.fields(row) for row in table] == [("Leeds",), ("",), ("New York",)]


ASKED = "Where is the nearest station?"


def chosen(path):
    with open_records(path, Layout(naming="flags")) as table:
        return table.names[table.text_columns[0]]


@pytest.mark.parametrize(
    ("content", "column"),
    [
        (f"id,text\na,{ASKED}\nb,{ASKED}\n", "text"),
        (f"id,customer,text\nT-1,Ana,{ASKED}\nT-2,Ben,{ASKED}\n", "text"),
        ("text,category\nLamp,Home and living\nRug,Home and living\n", "text"),
        (f"text,source\n{ASKED},web\n{ASKED},web\n", "text"),
        ("id,product,price,added\nx1,Lamp,9.50,2024-01-02\nx2,Lamp,8,2024-01-03\n", "product"),
        ("code,title\nS-1,Lamp\nS-2,Lamp\n", "title"),
        ("code,title\nP,Lamp\nQ,Lamp\n", "title"),
        ("sku,article,price\nAB12,Lamp,9\nAB13,Rug,20\n", "article"),
        ("id,model\n1,KX-200\n2,KX-210\n", "model"),
        (f"student,Anliegen\nKim Lee,{ASKED}\nMax Roe,{ASKED}\n", "Anliegen"),
        ("name,answer\nKim,Paris\nMax,Paris\n", "answer"),
        (f"question,url,label\n{ASKED},https://example.org/a,travel\n", "question"),
        ("subject,opened\nNo sound,2024-03-01T09:00Z\nNo sound,2024-03-02T09:00Z\n", "subject"),
    ],
)
def test_the_only_possible_column_is_taken(saved, content, column):
    assert chosen(saved(content)) == column


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("name,category", "Lamp,Home and living", "Rug,Home and living"),
        ("name,description", "Lamp,It is made by hand.", "Rug,It is made by hand."),
        ("name,description", "KX-200,It is made by hand.", "KX-210,It is made by hand."),
        ("question,answer", "How many are left?,7", "How many are left?,9"),
        ("product,brand", "Lamp,Lumo", "Rug,Lumo"),
        ("model,department", "KX-200,Home and living", "KX-210,Home and living"),
        ("line item,department", "Lamp,Home and living", "Rug,Home and living"),
        ("email,company", "a@example.org,Lumo Lighting Ltd", "b@example.org,Lumo Lighting Ltd"),
        ("surname,address", "Lee,4 Mill Lane Leeds", "Roe,4 Mill Lane Leeds"),
        ("title,text", "Lamp,It is made by hand.", "Rug,It is made by hand."),
        ("text,context", f"Here.,{ASKED}", f"There.,{ASKED}"),
        ("term,answer", "Lamp,It is made by hand.", "Rug,It is made by hand."),
        ("名称,类别", "台灯,家居用品", "地毯,家居用品"),
    ],
)
def test_several_possible_columns_are_asked_about(saved, header, first, second):
    one, other = header.split(",")
    path = saved(f"id,{header}\n1,{first}\n2,{second}\n")
    with pytest.raises(DataError, match=f"text: 2 '{one}', 3 '{other}'. Choose with --columns"):
        chosen(path)


CHAT_TEXT = "user: Is it open? Until when?\nassistant: Until six."
CHATS = {
    "plain": [
        {"role": "user", "content": "Is it open?\nUntil when?"},
        {"role": "assistant", "content": "Until six."},
    ],
    "parts": [
        {
            "role": "user",
            "content": [{"type": "text", "text": t} for t in ("Is it open?", "Until when?")],
        },
        {"role": "assistant", "content": [{"type": "text", "text": "Until six."}]},
    ],
    "ShareGPT": [
        {"from": "user", "value": "Is it open? Until when?"},
        {"from": "assistant", "value": "Until six."},
    ],
}


@pytest.mark.parametrize("chat", CHATS.values(), ids=CHATS)
@pytest.mark.parametrize("ending", ["jsonl", "json", "parquet"])
@pytest.mark.parametrize("columns", [(), ("messages",)])
def test_a_chat_is_a_text_with_a_line_for_each_turn(tmp_path, chat, ending, columns):
    path, rows = tmp_path / f"chats.{ending}", [{"messages": chat}]
    if ending == "parquet":
        pq.write_table(pa.Table.from_pylist(rows), path)
    else:
        path.write_text(json.dumps(rows if ending == "json" else rows[0]))
    with open_records(path, Layout(columns=columns)) as table:
        (row,) = table
        assert (row.texts, table.fields(row), row.cells) == ((CHAT_TEXT,), (CHAT_TEXT,), (chat,))


def test_chats_that_differ_in_an_image_or_a_call_have_different_texts():
    def shown(url):
        return [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}]

    def called(city):
        call = {"function": {"name": "weather", "arguments": city}}
        return [{"role": "assistant", "content": None, "tool_calls": [call]}]

    chats = [shown("A" * 50_000 + "1"), shown("A" * 50_000 + "2"), called("Oslo"), called("Rome")]
    texts = list(map(cell_text, chats))
    assert len(set(texts)) == 4
    assert max(map(len, texts)) < 200
