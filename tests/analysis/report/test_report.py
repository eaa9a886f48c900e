import base64
import math
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest

from sts.analysis.ablation import Ablation, Effect, Variant
from sts.analysis.report import build_report
from sts.analysis.results import group_runs
from sts.config import load_spec
from sts.data.loading import load_sets
from sts.data.pairs import Scale
from sts.data.triples import Triple
from sts.errors import ConfigError
from sts.evaluation.correlation import Interval
from sts.evaluation.metrics import evaluate
from sts.evaluation.scored_set import scored_sets
from sts.runner import run

MARKUP = "_<script>alert(1)</script> $\\frac{$ 日本\x07"


def sample_run(name, *overrides):
    return run(load_spec(["learner=linear", "workers=1", f"name={name}", *overrides]))


@pytest.fixture(scope="module")
def linear():
    return sample_run("linear", "features.groups=[string]", "evaluate=both")


@pytest.fixture(scope="module")
def rouge():
    return sample_run("rouge", "features.groups=[rouge]")


@pytest.fixture(scope="module")
def as_2013(linear):
    """A run whose sets pass for those of 2013, for which there are published figures."""
    names = ("FNWN", "headlines", "OnWN")
    sets = [replace(s, source=f"sts2013/{n}") for s, n in zip(linear.test_sets, names, strict=True)]
    return replace(linear, test_sets=tuple(sets), published="thesis_two_phase")


def chart_texts(html):
    images = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', html)
    return [list(ElementTree.fromstring(base64.b64decode(each)).itertext()) for each in images]


def elements(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def test_runs_are_grouped_by_their_pairs(linear, rouge):
    news = sample_run("news", "features.groups=[rouge]", "data.test=[sample/news]")
    folded = sample_run("folded", "evaluate=cv", "features.groups=[rouge]")
    records = [linear, news, folded, rouge]
    assert [(each.title, list(each.results)) for each in group_runs(records)] == [
        ("sample", ["linear", "rouge"]),
        ("sample/news", ["news"]),
        ("sample-train, cross-validated", ["folded", "linear"]),
    ]
    tables = build_report(records, triples=()).tables()
    assert [name for name in tables if name.startswith("differences")] == [
        "differences-on-sample",
        "differences-on-sample-train-cross-validated",
    ]
    row = tables["pearson-s-r-on-sample-train-cross-validated"].rows[0]
    assert row[-1].value == pytest.approx(folded.metrics.values["cv/pearson"])


def test_the_best_is_bold_and_a_star_marks_a_difference_that_holds(linear):
    noise = np.random.default_rng(0).normal(size=len(linear.predictions))
    exact = linear.predictions.assign(prediction=linear.predictions["gold"] + noise / 10)
    strong = replace(linear, name="strong", predictions=exact, metrics=evaluate(scored_sets(exact)))
    report = build_report([linear, strong, replace(linear, name="same")], triples=())
    means = [row[-1] for row in report.tables()["pearson-s-r-on-sample"].rows]
    assert [(each.best, each.marks) for each in means] == [(False, ""), (True, "*"), (False, "")]


def test_published_figures_stand_beside_the_same_sets_only(as_2013):
    rows = build_report([as_2013], triples=()).tables()["pearson-s-r-on-sample"].rows
    assert rows[1][:4] == ["Published: Shareghi (2013), two-phase", 0.3793, 0.6921, 0.7367]
    sets = (replace(as_2013.test_sets[0], source="own.csv"), *as_2013.test_sets[1:])
    figures = group_runs([replace(as_2013, test_sets=sets)])[0].published["winner"]
    assert figures == {"news": 0.764, "questions": 0.753}


def test_the_gap_is_to_the_best_run_or_published_system(as_2013):
    own = {"pearson/captions": 0.9, "pearson/news": 0.5, "pearson/questions": 0.8}
    metrics = replace(as_2013.metrics, values=as_2013.metrics.values | own)
    tables = build_report([replace(as_2013, metrics=metrics)], triples=()).tables()
    best = [system for _, system, _ in tables["the-best-on-each-set-of-sample"].rows]
    assert best == ["linear", "The year's SemEval winner", "Vo and Popescu"]
    (spread,) = tables["spread-across-the-sets-of-sample"].rows
    assert spread == pytest.approx(("linear", 0.5, 0.9, 0.4))
    (gaps,) = tables["gap-to-the-best-on-each-set-of-sample"].rows
    assert gaps == pytest.approx(("linear", 0, 0.264, 0.043))


def test_a_leak_stands_beside_the_results(linear):
    html = build_report([replace(linear, leaks={"sample/news": 7})], triples=()).html()
    assert "linear is contaminated: a pretrained model" in html.partition('id="across-corpora"')[0]


def test_worst_pairs_are_the_furthest_from_gold(linear):
    rows = build_report([linear], triples=()).tables()["worst-pairs-of-linear"].rows
    distances = (linear.predictions["gold"] - linear.predictions["prediction"]).abs()
    assert [abs(row[4] - row[5]) for row in rows] == sorted(distances, reverse=True)[:10]


def test_users_text_stays_text_and_the_page_needs_nothing_else(linear, rouge, tmp_path):
    runs = [replace(r, predictions=r.predictions.assign(text_a=MARKUP)) for r in (linear, rouge)]
    runs[0] = replace(runs[0], name=MARKUP)
    runs[1] = replace(runs[1], name=f"../{MARKUP}")
    report = build_report(runs, triples=[Triple(MARKUP, "a b", "b a", "a c")])
    report.write(tmp_path / "page.html", tmp_path / "tables")
    html = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;alert(1)" in html
    for tag, attributes in elements(html):
        assert tag not in ("script", "link", "iframe")
        assert attributes.get("src", "data:").startswith("data:")
        assert attributes.get("href", "#").startswith("#")
    assert MARKUP[:-1] in chart_texts(html)[0]
    tables = sum(tag == "table" for tag, _ in elements(html))
    assert len(list((tmp_path / "tables").iterdir())) == 3 * tables


@pytest.mark.parametrize("gold", [math.nan, 3.0])
def test_a_set_without_a_correlation_is_reported_as_such(gold):
    spec = load_spec(["features.groups=[rouge]", "learner=two_phase", "workers=1"])
    test = tuple(replace(each, gold=np.full(len(each), gold)) for each in spec.test[:2])
    record = run(replace(spec, test=test))
    html = build_report([record, replace(record, name="again")], triples=()).html()
    assert "again has no r on captions" in html
    assert not re.search(r"\bnan\b", re.sub(r'src="[^"]*"', "", html))


def test_ablations_of_several_years_give_each_groups_contribution():
    def variant(mode, subject, r, full):
        effect = Effect("weighted_mean", 100, r, r - full, Interval(-0.3, 0.1))
        return Variant(mode, "group", subject, ("column",), (effect,))

    def year(name, full):
        variants = (variant("alone", "words", 0.4, full), variant("without", "words", 0.5, full))
        config = {"data": {"name": name, "test": [name]}}
        whole = variant("full", "", full, full)
        return Ablation(
            name=f"on {name}",
            on="test",
            code_version="1",
            config=config,
            full=whole,
            variants=variants,
        )

    report = build_report([], [year("sts2012", 0.75), year("sts2013", 0.625)])
    rows = report.tables()["each-group-s-contribution-by-data-set"].rows
    assert [row[:5] for row in rows] == [
        ["sts2012", "words", 0.75, 0.4, -0.25],
        ["sts2013", "words", 0.625, 0.4, -0.125],
    ]
    assert {"sts2012", "sts2013", "words"} <= set(chart_texts(report.html())[0])


def test_nothing_and_namesakes_are_refused(linear):
    with pytest.raises(ConfigError, match="at least one run"):
        build_report([])
    with pytest.raises(ConfigError, match="both named linear"):
        build_report([linear, linear])


def test_sets_of_different_scales_are_pooled_on_one():
    (news,) = load_sets(["sample/news"])
    percent = replace(news, name="percent", gold=20 * news.gold, scale=Scale(0, 100))
    spec = load_spec(["learner=linear", "workers=1", "features.groups=[rouge]"])
    record = run(replace(spec, test=(news, percent)))
    r = record.metrics.values["pearson/news"]
    assert record.metrics.values["pearson/pooled"] == pytest.approx(r)
    # As an earlier release stored it.
    stored = {name: v for name, v in record.metrics.values.items() if "fisher" not in name}
    record.metrics.values = stored | {"pearson/pooled": 0.99}
    ((_, pooled, *_),) = build_report([record], triples=()).tables()["other-metrics-on-sample"].rows
    assert pooled == pytest.approx(r)
