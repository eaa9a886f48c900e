import numpy as np
import pytest

from sts.records.comparison import Records
from sts.records.description import differing_fields, look_like_records
from sts.records.fields import read_field
from sts.retrieval.links import make_links


def similarity(first, second, *others):
    records = Records(["own"], [(cell,) for cell in (first, second, *others)])
    return records.compare(make_links([0], [1])).similarity[0, 0]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1984-02-07", "7 Feb 1984", "19840207", "n/a"], "Date"),
        (["$4.50", "1,200.00", "3"], "Amount"),
        (["0113 496 0018", "(0113) 496-0999"], "Code"),
        (["pp. 12-30", "pages 101-119"], "Code"),
        (["Bo Li 19620411 5530982", "Al Wu 19710302 7719004"], "Words"),
        (["12 Market Street 2020", "4 Mayfair Road 2031"], "Words"),
    ],
)
def test_a_field_is_read_as_what_most_of_its_values_are(cells, kind):
    assert type(read_field("own", cells)).__name__ == kind


@pytest.mark.parametrize(
    "pair",
    [
        ("1984-02-27", "February 27th, 1984"),
        ("27/02/1984", "02/27/1984"),
        ("0113 496 0018", "0113-4960018"),
        ("$1,200.50", "1200.5"),
        ("José Núñez", "JOSE NUNEZ"),
        ("Brightwater Mills Ltd.", "Brightwater Mills Limited"),
        ("Pier IV", "pier 4"),
        ("de la Cruz", "Delacruz"),
    ],
)
def test_two_spellings_of_one_value_are_equal(pair):
    assert similarity(*pair) == pytest.approx(1)


@pytest.mark.parametrize(
    ("value", "close", "far"),
    [
        ("1984-02-07", "02/07/1984", "1948-11-30"),
        ("60614", "60641", "61459"),
        ("+44 113 496 0018", "0113 496 0018", "0113 497 5218"),
        ("24.99", "25.00", "2.49"),
        ("Katherine", "Kathrine", "Caroline"),
        ("Rob", "Robert", "Tom"),
        ("Harbour View Block 7", "Harbor View Block 7", "Harbour View Block 17"),
    ],
)
def test_a_slip_is_closer_than_another_value(value, close, far):
    assert similarity(value, close, far) > 0.6 > similarity(value, far, close)


@pytest.mark.parametrize("blank", ["", " ", "N/A", "unknown", "-"])
def test_a_blank_has_no_similarity(blank):
    assert np.isnan(similarity("Leeds", blank))


def test_values_that_changed_places_are_found():
    records = Records(["a", "b"], [("Marta", "Okafor"), ("Okafor", "Marta"), ("Jon", "Lindqvist")])
    swapped, other = records.compare(make_links(0, [1, 2])).similarity
    assert swapped.min() > 0.8
    assert other.max() < 0.2


def test_the_fields_that_differ_most_are_quoted_first():
    columns = [("Ines", "INES"), ("", "555 0100"), ("Moreau", "Moreua"), ("Lyon", "Nantes")]
    found = differing_fields(columns, ["given", "phone", "family", "town"])
    assert found == "town: Lyon / Nantes; family: Moreau / Moreua"


@pytest.mark.parametrize(
    ("texts", "fields", "expected"),
    [
        (["ines moreau 4 rue verte 69001 lyon", "jon lind 8 elm road 90210"], (), True),
        (["Brightwater Mills Ltd", "Okafor & Sons"], (), True),
        (["a", "b"], [("Ines", "Lyon"), ("Jon", "")], True),
        (["Where is order 100067?", "The invoice for March was charged twice."], (), False),
        (["a", "b"], [("Login fails", "I cannot log in after I reset my password.")] * 2, False),
    ],
)
def test_records_are_told_from_sentences(texts, fields, expected):
    assert look_like_records(texts, fields) == expected
