from collections import Counter

import pytest

from sts.data.triples import Triple, load_triples
from sts.errors import DataError
from tests.data.tables.samples import ENDINGS, WRITERS

HEADER = "kind\tsentence\tparaphrase\tchange\n"


def test_the_built_in_set_is_balanced_and_has_no_repeats():
    triples = load_triples()
    kinds = ("negation", "antonym", "number", "role", "entity")
    assert Counter(triple.kind for triple in triples) == dict.fromkeys(kinds, 50)
    assert all(len(set(triple[1:])) == 3 for triple in triples)
    assert len({triple.sentence for triple in triples}) == len(triples)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_users_file_keeps_its_quotes_and_may_order_its_columns(tmp_path, encoding):
    path = tmp_path / "own.tsv"
    text = 'Change\tnote\tKind\tsentence\tparaphrase\r\n\r\n"no\t\ttone\tNA\tcafé\r\n'
    path.write_bytes(text.encode(encoding))
    assert load_triples(path) == (Triple("tone", "NA", "café", '"no'),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("kind\tsentence\tchange\nrole\ta\tb\n", "no column 'paraphrase'"),
        (HEADER, "no rows"),
        (HEADER + "role\ta\tb\n", "line 2: 3 cell"),
        (HEADER + "\nrole\ta\t \tc\n", "line 3: no paraphrase"),
        (None, "Cannot read"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, text, message):
    path = tmp_path / "own.tsv"
    if text is not None:
        path.write_text(text)
    with pytest.raises(DataError, match=message):
        load_triples(path)


@pytest.mark.parametrize("ending", ENDINGS)
def test_triples_come_in_any_format(tmp_path, ending):
    triple = Triple("negation", 'He said "no", twice.', "He refused twice.", "He agreed twice.")
    path = tmp_path / f"triples.{ending}"
    path.write_bytes(WRITERS[ending]([list(Triple._fields), list(triple)]))
    assert load_triples(path) == (triple,)
