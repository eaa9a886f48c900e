from dataclasses import replace

import numpy as np
import pytest

import sts
from sts.data.pairs import Scale
from sts.model.explanation.contributions import shapley_values, typical_rows
from tests.model.small_models import small_model

TEXTS = ("Three dogs were running in Paris.", "30 dogs did not run in Rome.")


def total(explanation):
    terms = explanation.contributions | explanation.adjustments
    return explanation.baseline + sum(terms.values())


@pytest.mark.parametrize("count", [4, 9, 20], ids=["exact", "largest exact", "sampled"])
def test_shapley_values_of_a_known_function(count):
    """A sum gives each group its own terms, and a product of two is shared equally."""
    generator = np.random.default_rng(0)
    weights, row = generator.normal(size=(2, 2 * count))
    background = generator.normal(size=(16, 2 * count))
    background[:, :2] = 0

    def predict(table):
        return table @ weights + table[:, 0] * table[:, 1]

    names = [f"group {number}" for number in range(count)]
    baseline, values = shapley_values(predict, row, background, names * 2)
    expected = (weights * (row - background.mean(axis=0))).reshape(2, count).sum(axis=0)
    expected[:2] += row[0] * row[1] / 2
    np.testing.assert_allclose([values[name] for name in names], expected, atol=1e-9)
    assert baseline == pytest.approx(predict(background).mean())


def test_typical_rows_span_the_labels():
    assert typical_rows(np.arange(160.0)[::-1]).tolist() == list(range(154, 0, -10))
    assert typical_rows(np.array([2.0, 1.0])).tolist() == [1, 0]
    assert typical_rows(np.empty(0)).tolist() == []


@pytest.mark.parametrize(
    ("texts", "adjustments"),
    [
        (("A dog runs home.", "The dog is running."), []),
        (("x", " x"), ["identical texts"]),
        (("", ""), ["identical texts"]),
        (("", "rain"), ["empty text"]),
    ],
)
def test_the_terms_add_up_to_the_score(texts, adjustments):
    model = sts.load("basic")
    explanation = model.explain(*texts)
    assert explanation.score == model.predict([texts])[0]
    assert total(explanation) == pytest.approx(explanation.score, abs=1e-9)
    assert set(explanation.contributions) == set(model.features.column_groups)
    assert list(explanation.adjustments) == adjustments


def test_clipping_is_a_term_of_its_own():
    explanation = replace(small_model(), scale=Scale(-9, -8)).explain(*TEXTS)
    assert list(explanation.adjustments) == ["clipping"]
    assert total(explanation) == pytest.approx(-8)


def test_words_and_details():
    explanation = small_model().explain(*TEXTS)
    first, second = explanation.alignment.first, explanation.alignment.second
    matches = [(each.word, second[each.partner].word, each.kind) for each in first if each.kind]
    assert matches == [("dogs", "dogs", "exact"), ("running", "run", "stem"), ("in", "in", "exact")]
    assert [first[each.partner].word for each in second if each.kind] == ["dogs", "running", "in"]
    assert explanation.differences == {
        "numbers": (["Three"], ["30"]),
        "names": (["Paris"], ["Rome"]),
        "negations": ([], ["not"]),
    }


@pytest.mark.real
def test_an_encoder_aligns_words_by_meaning():
    model = sts.load()
    explanation = model.explain("He bought a sofa.", "A couch was purchased.")
    first, second = explanation.alignment.first, explanation.alignment.second
    assert explanation.alignment.method == "soft"
    assert second[first[-1].partner].word == "couch"
    assert total(explanation) == pytest.approx(explanation.score, abs=1e-9)
    assert model.explain("", "?!").score == 0


def test_the_page_keeps_text_as_text():
    page = small_model().explain('He said "<script>x</script>"', "<img src=x>").as_html()
    assert "&lt;script&gt;" in page
    assert not any(tag in page for tag in ("<script", "<img", "http"))
