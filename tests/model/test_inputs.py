from collections import namedtuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import sts
from sts.errors import ConfigError, DataError

FIRSTS = ["A dog runs home.", "It rains all day.", "Shares fell by a third."]
SECONDS = ["The dog is running.", "It rains all day.", "A cat sleeps on the mat."]
PAIRS = list(zip(FIRSTS, SECONDS, strict=True))
PLAIN = pd.DataFrame({"left": FIRSTS, "right": SECONDS}, index=[7, 3, 3])
WIDE = pd.DataFrame({"id": ["x1", "x2", "x3"], "s1": FIRSTS, "gold": [4.0, 5, 0], "s2": SECONDS})


@pytest.fixture(scope="module")
def model():
    return sts.load("basic")


@pytest.fixture(scope="module")
def expected(model):
    return [sts.similarity(first, second, model) for first, second in PAIRS]


HOLDERS = {
    "tuple of lists": lambda: tuple(map(list, PAIRS)),
    "generator": lambda: zip(FIRSTS, SECONDS, strict=True),
    "items": lambda: dict(PAIRS).items(),
    "array": lambda: np.array(PAIRS),
    "series": lambda: pd.Series(PAIRS),
    "frame": lambda: PLAIN,
    "frame without names": lambda: pd.DataFrame(PAIRS),
    "frame with one name twice": lambda: pd.DataFrame(PAIRS, columns=["text", "text"]),
    "wide frame": lambda: WIDE,
    "arrow": lambda: pa.table({"a": FIRSTS, "b": SECONDS}),
    "records": lambda: PLAIN.to_dict("records"),
    "wide records": lambda: WIDE.to_dict("records"),
    "record array": PLAIN.to_records,
    "named tuples": WIDE.itertuples,
    "named pairs": lambda: [namedtuple("Pair", "key value")(*pair) for pair in PAIRS],
    "rows": lambda: (row for _, row in WIDE.iterrows()),
}


@pytest.mark.parametrize("holder", HOLDERS.values(), ids=HOLDERS)
def test_the_texts_are_scored_whatever_holds_them(model, expected, holder):
    assert model.predict(holder()) == pytest.approx(expected)
    assert list(model.stream(holder(), 3)) == pytest.approx(expected)
    assert sts.similarity(holder(), model=model) == pytest.approx(expected)


@pytest.mark.parametrize("holder", [list, tuple, np.array, pd.Series, iter])
def test_two_sequences_are_paired_by_position(model, expected, holder):
    assert sts.similarity(holder(FIRSTS), holder(SECONDS), model) == pytest.approx(expected)


@pytest.mark.parametrize("holder", [list, tuple, np.array, pd.Series, iter])
def test_one_text_is_paired_with_each_of_a_sequence(model, holder):
    one, repeated = SECONDS[0], [SECONDS[0]] * len(FIRSTS)
    for measure in (sts.similarity, sts.coverage):
        assert measure(holder(FIRSTS), one, model) == pytest.approx(
            measure(FIRSTS, repeated, model)
        )
        assert measure(one, holder(FIRSTS), model) == pytest.approx(
            measure(repeated, FIRSTS, model)
        )
    assert model.explain(holder(FIRSTS), one) == model.explain(FIRSTS, repeated)
    assert model.explain(one, holder(FIRSTS)) == model.explain(repeated, FIRSTS)


def test_a_chat_is_scored_as_its_turns(model):
    chats = pa.table({"a": [[{"role": "user", "content": FIRSTS[0]}]], "b": SECONDS[:1]})
    assert model.predict(chats) == model.predict([(f"user: {FIRSTS[0]}", SECONDS[0])])


def test_every_public_name_is_listed():
    assert set(sts.__all__) <= set(dir(sts))


def test_explanations_come_one_for_each_pair(model):
    expected = [model.explain(*pair) for pair in PAIRS]
    assert model.explain(WIDE) == model.explain(FIRSTS, np.array(SECONDS)) == expected
    assert model.explain(PAIRS[0]) == expected[0]


def test_passing_over_a_column_of_words_is_told(model, caplog):
    frame = pd.DataFrame({"genre": ["pets", "sky", "money"], "text_a": FIRSTS, "text_b": SECONDS})
    model.predict(frame)
    (record,) = caplog.records
    assert record.levelname == "WARNING"
    assert "'text_a' and 'text_b'" in record.getMessage()


def test_no_pairs_give_no_scores(model):
    for scores in (model.predict([]), model.predict(PLAIN[:0]), sts.similarity([], [], model)):
        assert scores.shape == (0,)


@pytest.mark.parametrize("missing", [None, float("nan"), np.float32("nan"), pd.NA])
def test_a_missing_text_has_no_score(model, missing, caplog):
    pairs = [("nan", missing), ("It rains.", "It rains."), (missing, missing), ("None", "")]
    expected = [np.nan, 5, np.nan, 0]
    np.testing.assert_array_equal(model.predict(pairs), expected)
    assert "missing in 2 of 4 pairs" in caplog.text
    np.testing.assert_array_equal(model.predict(pd.DataFrame(pairs)), expected)
    np.testing.assert_array_equal(list(model.stream(pairs, 4)), expected)
    assert np.isnan(sts.similarity("nan", missing, model))
    explanation = model.explain(missing, missing)
    assert np.isnan(explanation.score)
    assert "missing text" in explanation.as_html()


def test_a_record_that_lacks_a_key_lacks_a_text(model):
    scores = model.predict([{"a": "rain"}, {"b": "rain", "a": "rain"}])
    np.testing.assert_array_equal(scores, [np.nan, 5])


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ("ab", "not the str"),
        (b"ab", "not the bytes"),
        (None, "not the NoneType"),
        (3, "not the int"),
        ({"first": FIRSTS, "second": SECONDS}, "not the dict"),
        (set(PAIRS), "not the set"),
        (np.array("ab"), "not the ndarray"),
        (["ab", "cd"], "Pair 1 is not two texts"),
        (PLAIN["left"], "Pair 1 is not two texts"),
        ([FIRSTS, SECONDS], "Pair 1 is not two texts"),
        ([{"a", "b"}], "Pair 1 is not two texts"),
        ([PAIRS[0], {"a": "x", "b": "y"}], "Pair 2 is not two texts"),
        ([{"a": "x", "b": "y"}, PAIRS[0]], "Pair 2 is not a record with 'a' and 'b'"),
        ([PAIRS[0], ("4", 4)], "Pair 2 has the int 4"),
        ([(b"a", "a")], "Pair 1 has the bytes"),
        ([(["a"], ["b"])], "Pair 1 has the list"),
        (pd.DataFrame({"x": FIRSTS, "y": [0.5, 1, 2]}), "Pair 1 has the float"),
        (pd.DataFrame({"text": FIRSTS, "label": ["pets", "sky", "money"]}), "Cannot tell"),
        ([WIDE[:2], WIDE[2:]], "the Series|Cannot tell"),
        (WIDE[["id", "s1"]], "Cannot tell which two columns"),
        (PLAIN[["left"]], "Cannot tell which two columns"),
        (pd.DataFrame({"x": FIRSTS, "y": SECONDS, "z": FIRSTS}), "among 'x', 'y', 'z'"),
        ([{"x": FIRSTS[0], "y": SECONDS[0], "z": FIRSTS[1]}], "among 'x', 'y', 'z'"),
    ],
)
def test_what_is_not_pairs_of_texts_is_refused(model, pairs, message):
    with pytest.raises(DataError, match=message):
        model.predict(pairs)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["It rains."], "not the str"),
        ([1, 2], "the int 1"),
        ([b"a", b"a"], "the bytes"),
        ([{"a": "x"}, {"b": "x"}], "the dict"),
        ([{"a", "b"}, {"a", "b"}], "the set"),
        ([PLAIN, PLAIN], "the DataFrame"),
        ([None, ["a", "b"]], "two equally long sequences"),
        ([PLAIN, "ab"], "the DataFrame"),
        ([FIRSTS, SECONDS[:2]], "have 3 and 2"),
        ([PAIRS, PAIRS], "the tuple"),
    ],
)
def test_other_arguments_are_refused(model, arguments, message):
    with pytest.raises(DataError, match=message):
        sts.similarity(*arguments, model=model)
    with pytest.raises(DataError, match=message):
        model.explain(*arguments)


def test_a_third_text_is_not_taken_for_a_model():
    with pytest.raises(ConfigError, match="not a list"):
        sts.similarity(FIRSTS, SECONDS, FIRSTS)


def test_a_text_past_the_limit_is_refused_before_any_work(model, monkeypatch):
    monkeypatch.setattr(sts.Model, "_scorer", None)
    for call in (model.predict, model.explain):
        with pytest.raises(DataError, match="Pair 4 has a text of 20,000,000 characters"):
            call([*PAIRS, ("a", "word " * 4_000_000)])
