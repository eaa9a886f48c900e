import argparse
import logging
import re
import shlex
from itertools import cycle, islice

import numpy as np
import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser

from sts.cli.options import add_file_options, layout_from
from sts.data.tables.layout import Layout
from sts.data.tables.reading import read_pairs
from sts.errors import ConfigError, DataError

WORDS = ["the", "old", "ferry", "leaves", "this", "harbour", "twice", "every", "day"]
ROWS = 60


@pytest.fixture
def labelled(tmp_path):
    """Writes columns of labels, repeated to fill the rows. Texts share more words down a cycle."""

    def write(**columns):
        period = len(next(iter(columns.values())))
        lines = [["sentence1", "sentence2", *columns]]
        for row, cells in enumerate(islice(zip(*map(cycle, columns.values()), strict=True), ROWS)):
            shared = WORDS[: 1 + row % period * len(WORDS) // period]
            lines.append([" ".join(WORDS), " ".join([*shared, "or so they say"]), *cells])
        path = tmp_path / "pairs.tsv"
        path.write_text("".join("\t".join(map(str, line)) + "\n" for line in lines), "utf-8")
        return path

    return write


def from_flags(words):
    parser = argparse.ArgumentParser()
    add_file_options(parser, labelled=True)
    return layout_from(parser.parse_args(words))


def from_keys(words):
    overrides = OverridesParser.create().parse_overrides(words)
    return Layout.from_config({o.key_or_group.removeprefix("data."): o.value() for o in overrides})


def once(code, others):
    """Labels in which `code` is on line 9 alone."""
    labels = list(islice(cycle(others), ROWS))
    labels[7] = code
    return labels


@pytest.mark.parametrize(
    ("scores", "scale"),
    [
        (range(1, 4), (1, 3)),
        (range(3), (0, 2)),
        (range(1, 5), (1, 4)),
        (range(5), (0, 4)),
        (range(3, 6), (1, 5)),
        (range(1, 7), (1, 6)),
        (range(1, 8), (1, 7)),
        (range(2, 8), (1, 7)),
        (range(1, 10), (1, 9)),
        (range(1, 11), (1, 10)),
        (range(3, 11), (0, 10)),
        (range(21), (0, 20)),
        (range(-2, 3), (-2, 2)),
        (range(-3, 4), (-3, 3)),
        (range(-100, 101, 10), (-100, 100)),
        (range(0, 101, 25), (0, 100)),
        (range(8, 90, 3), (0, 100)),
        (range(50, 91, 10), (0, 100)),
        (range(30, 79, 2), (0, 100)),
        (range(-1, 2), (-1, 1)),
        ([0, 1, 2, 5], (0, 5)),
        (np.linspace(-1.8, 2.4, 30), (-2, 3)),
        (np.linspace(0.1, 4.8, 30), (0, 5)),
        (np.linspace(0.4, 8.7, 30), (0, 10)),
        (np.linspace(-0.2, 0.9, 30), (-1, 1)),
    ],
    ids=lambda value: f"{min(value)}..{max(value)}",
)
def test_a_scale_that_the_scores_fill_is_kept_and_said(labelled, caplog, scores, scale):
    caplog.set_level(logging.INFO)
    found = read_pairs(labelled(score=scores))
    assert found.scale == scale
    assert f"on the scale {found.scale} (inferred" in caplog.text


@pytest.mark.parametrize(
    ("code", "others"),
    [
        (-99, range(6)),
        (-99, range(-3, 4)),
        (-1, range(1, 6)),
        (-9, range(0, 101, 5)),
        (9, range(1, 8)),
        (9, range(2)),
        (99, range(11)),
        (999, range(0, 101, 5)),
        (-99, ["yes", "no"]),
        ("skipped", range(6)),
    ],
)
def test_a_code_for_no_label_is_refused_until_it_is_declared(labelled, code, others):
    path = labelled(score=once(code, others))
    with pytest.raises(DataError, match=f"line 9: the score '?{code}"):
        read_pairs(path)
    found = read_pairs(path, Layout(missing=[code]))
    assert found.rows[np.isnan(found.gold)].tolist() == [9]
    assert found.scale == read_pairs(labelled(score=others)).scale


@pytest.mark.parametrize(("layout_of", "prefix"), [(from_flags, "--"), (from_keys, r"'?data\.")])
@pytest.mark.parametrize(
    ("columns", "setting", "scale", "first_gold"),
    [
        ({"score": once(-99, range(6))}, "missing", (0, 5), [0, 1, 2]),
        ({"score": once("not sure", range(6))}, "missing", (0, 5), [0, 1, 2]),
        ({"score": once(-7, range(6))}, "scale", (-7, 5), [0, 1, 2]),
        ({"score": range(2, 9)}, "scale", (2, 8), [2, 3, 4]),
        ({"verdict": ["bad", "good"]}, "positive", (0, 1), [0, 1, 0]),
        ({"label": ["", "x"]}, "positive", (0, 1), [0, 1, 0]),
        ({"label": ["no match", "it's, like, équal"]}, "positive", (0, 1), [0, 1, 0]),
        ({"label": ["none", "some, not all", "full"]}, "classes", (0, 2), [0, 1, 2]),
        ({"kim": [0, 2, 5], "lee b": [1, "", 4]}, "label", (0, 5), [0.5, 2, 4.5]),
    ],
)
def test_advice_works_when_pasted(labelled, layout_of, prefix, columns, setting, scale, first_gold):
    path = labelled(**columns)
    with pytest.raises(DataError) as refusal:
        read_pairs(path, layout_of([]))
    advice = re.search(
        rf"(?:say|as|as in|raters with) ({prefix}{setting}.*?)\.(?: |$)", str(refusal.value)
    )
    found = read_pairs(path, layout_of(shlex.split(advice[1])))
    assert (found.scale, found.gold[:3].tolist()) == (scale, first_gold)


@pytest.mark.parametrize(
    ("labels", "layout", "message"),
    [
        (once("god", ["bad", "good"]), {"positive": "good"}, r"'god' \(1, from line 9\)"),
        (["bad", "good"], {"positive": "fine"}, "'fine' and one other"),
        (once("hihg", ["low", "high"]), {"classes": "low,high"}, "line 9: the label 'hihg'"),
        (["low", "high"], {"classes": "low,high,Low"}, "none twice"),
        (["low", "high"], {"classes": "low,high", "positive": "high"}, "cannot go with"),
        ([1, 2], {}, "positive"),
    ],
)
def test_a_class_is_never_guessed(labelled, labels, layout, message):
    with pytest.raises((DataError, ConfigError), match=message):
        read_pairs(labelled(label=labels), Layout(**layout))


def test_classes_ignore_case_and_spread_over_a_given_scale(labelled):
    path = labelled(verdict=["LOW", "", "Mid", "high"])
    found = read_pairs(path, Layout(classes="low,mid,high", scale="1-5"))
    np.testing.assert_array_equal(found.gold[:4], [1, np.nan, 3, 5])


def test_raters_on_different_scales_are_not_averaged(labelled):
    with pytest.raises(DataError, match="scales seem to differ"):
        read_pairs(labelled(kim=range(6), lee=range(0, 11, 2)), Layout(label="kim,lee"))


@pytest.mark.parametrize(
    ("columns", "is_label"),
    [
        ({"age": [1, 2, 3, 4, 5]}, False),
        ({"floor": [3, 1, 5, 2, 4, 4, 2, 5, 1, 3]}, False),
        ({"Bewertung": [1, 2, 3, 4, 5]}, True),
        ({"target": [1, 0, 0, 1]}, True),
        ({"label_num": [1, 0, 0, 1]}, True),
        ({"Points Possible": [5, 10]}, False),
    ],
)
def test_other_numbers_are_not_taken_for_labels(labelled, caplog, columns, is_label):
    path = labelled(**columns)
    assert len(read_pairs(path, from_flags([])).scored()) == (ROWS if is_label else 0)
    assert ("name it with --label" in caplog.text) != is_label
    assert len(read_pairs(path, from_flags(["--label", *columns])).scored()) == ROWS


def test_a_code_does_not_hide_labels_under_an_unknown_name(labelled):
    path = labelled(Wert=[*range(0, 101, 5), 999])
    assert read_pairs(path, Layout(missing=[999])).scale == (0, 100)


@pytest.mark.parametrize(("rare", "common"), [("yes", "no"), ("no", "yes")])
def test_a_rare_answer_gets_a_warning(labelled, caplog, rare, common):
    read_pairs(labelled(label=[rare, common]))
    assert "rare" not in [word for record in caplog.messages for word in record.split()]
    read_pairs(labelled(label=[rare, *[common] * 19]))
    assert f"{rare} is rare, with 3 of 60" in caplog.text
