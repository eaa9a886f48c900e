"""Tests tables with one text in each row, which several columns may make up."""

import pytest

from sts.data.tables.layout import Layout
from sts.data.tables.table import open_records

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
