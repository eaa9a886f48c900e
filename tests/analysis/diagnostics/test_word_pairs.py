import numpy as np
import pytest

from sts.analysis.diagnostics.word_pairs import gold_classes, similar_word_pairs
from sts.analysis.report import build_report
from sts.config import load_spec
from sts.data.pairs import SEMEVAL_SCALE, Scale
from sts.runner import run


def test_the_top_of_the_scale_is_a_class_of_its_own():
    assert gold_classes(np.array([0, 0.99, 1, 4.99, 5]), SEMEVAL_SCALE).tolist() == [0, 0, 1, 4, 5]
    assert gold_classes(np.array([1, 3.4, 5]), Scale(1, 5)).tolist() == [0, 3, 5]


@pytest.mark.real
def test_each_measure_finds_its_kind_of_similar_word():
    pairs = [("a sofa", "a couch"), ("the carpet", "the carpel"), ("dogs bark", "a dog"), ("", "x")]
    counts = similar_word_pairs(pairs)
    assert counts["WordNet"].tolist() == [1, 0, 1, 0]
    assert counts["substring"].tolist() == [0, 1, 1, 0]
    assert counts["Wikipedia"].tolist()[1:] == [0, 1, 0]


@pytest.mark.real
def test_the_report_counts_every_pair_in_one_class():
    record = run(load_spec(["features=baseline", "data.test=[sample/news]"]))
    tables = build_report([record], triples=(), word_pairs=True).tables()
    sizes, *measures = tables["similar-word-pairs-by-gold-class-in-sample-news"].rows
    assert sum(sizes[2:-1]) == record.test_sets[0].scored_pairs
    assert all(row[-1] > 0 for row in measures)
