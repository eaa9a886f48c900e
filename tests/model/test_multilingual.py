"""The ready model for many languages. The cases are model-labelled."""

import numpy as np
import pytest

import sts
from sts.data.loading import load_sets
from sts.runner.fitting import fold_groups

pytestmark = pytest.mark.real

TRAIN = [
    "The train is an hour late.",
    "Junalla on tunnin myöhästyminen.",
    "电车晚点了一个小时。",
    "รถไฟมาสายหนึ่งชั่วโมง",
    "القطار متأخر ساعة.",
]
BREAD = ["Wir haben frisches Brot gekauft.", "私たちは焼きたてのパンを買いました。"]


def test_it_scores_within_and_across_languages_without_a_warning(caplog):
    scores = sts.load("multilingual").predict([(a, b) for a in TRAIN for b in [*TRAIN, *BREAD]])
    same, different = np.hsplit(scores.reshape(len(TRAIN), -1), [len(TRAIN)])
    assert same.min() > 3 > 1.5 > different.max()
    assert "not in English" not in caplog.text


def test_a_script_without_spaces_is_explained_word_by_word():
    found = sts.load("multilingual").explain(TRAIN[2], TRAIN[0])
    words = found.alignment.first
    assert len(words) >= 4
    partners = {found.alignment.second[each.partner].word for each in words if each.partner}
    assert {"hour", "late"} <= partners
    terms = found.baseline, *found.contributions.values(), *found.adjustments.values()
    assert sum(terms) == pytest.approx(found.score)
    assert found.interval[0] < found.score <= found.interval[1]


def test_translations_of_a_pair_stay_in_its_fold():
    english, mixed, korean = sets = load_sets(["stsb/train", "stsb-mixed", "korsts/train"])
    assert mixed.pairs != english.pairs != korean.pairs
    own, *translated = fold_groups(sets).reshape(3, -1)
    assert (translated == own).all()
