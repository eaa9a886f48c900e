"""An explanation opens with plain sentences, and gives each term a plain label."""

from dataclasses import replace

import pytest
import yaml

import sts
from sts.data.pairs import Scale
from sts.features import SimilarityGroup
from sts.features.feature_set import FeatureSet
from sts.kinds import GROUPS
from sts.model import READY_MODELS
from sts.model.explanation import labels
from sts.model.explanation.summary import summarise
from sts.model.verdicts import Verdict
from tests.guides import ROOT
from tests.model.small_models import small_model


def summary(first, second):
    return sts.load("instant@1").explain(first, second).summary


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[] if name in ("instant", "basic") else pytest.mark.real)
        for name in READY_MODELS
    ],
)
def test_every_ready_model_names_swapped_roles(name):
    found = sts.load(name).explain("The buyer sued the seller.", "The seller sued the buyer.")
    assert '"buyer" and "seller" have swapped roles' in found.summary
    assert found.labels.keys() == found.contributions.keys() | found.adjustments.keys()
    assert labels.UNKNOWN not in found.labels.values()


@pytest.mark.parametrize(
    ("first", "second", "swap"),
    [
        ("The fox saw the hen.", "The fox was seen by the hen.", "roles"),
        ("I owe you.", "You owe me.", "roles"),
        ("Trains from Leeds to York", "Trains from York to Leeds", "roles"),
        ("Team A beat team B.", "Team B beat team A.", "roles"),
        ("The old nurse did not wake the boy.", "The boy woke the nurse.", "roles"),
        ("Marta and Yusuf sang.", "Yusuf and Marta sang.", "places"),
        ("Marta married Yusuf.", "Yusuf married Marta.", "places"),
        ("Bring rope, nails, glue.", "Bring glue, nails, rope.", "places"),
        ("Marta lent a van to Yusuf.", "Yusuf borrowed a van from Marta.", "places"),
        ("It sank on Friday on the lake.", "It sank on the lake on Friday.", "places"),
        ("We need 2 nuts and 5 bolts.", "We need 5 nuts and 2 bolts.", "places"),
        ("The fox saw the hen.", "The hen was seen by the fox.", None),
        ("Trains from Leeds to York", "Trains to York from Leeds", None),
        ("Ann paid Bo and Bo paid Ann.", "Cy paid Bo and Bo paid Ann.", None),
    ],
)
def test_roles_are_said_to_swap_only_where_they_do(first, second, swap):
    for said in summary(first, second), summary(second, first):
        found = [kind for kind in ("roles", "places") if f"swapped {kind}" in said]
        assert found == ([swap] if swap else [])


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        ("4 cars were stolen.", "40 cars were taken.", 'the numbers differ: "4" and "40".'),
        ("It is due 2 May.", "It is due 9 June.", 'the dates differ: "2 May" and "9 June".'),
        ("Ask us.", "Ask us at Harwick Mutual.", 'only the second has the name "Harwick Mutual".'),
        ("You may go.", "You must go.", 'the first says "may" where the second says "must".'),
        ("It weighs 3 kg.", "It weighs three kilograms!", "only in small points of writing."),
        ("Bees make honey.", "The train left.", "They have no key word in common."),
        ("Bees make honey.", " ", "The second is empty."),
        ("n/a", "n/a", '"n/a" may stand for a blank, and is never the same.'),
        ("The dogs eat the bun.", "The dog eats a bun.", 'where the second says "dog eats a".'),
        ("Today we swim.", "We swim today.", "This model cannot tell whether that matters."),
        ("Bees make honey.", None, "there is no score and no verdict."),
    ],
)
def test_the_main_reason(first, second, reason):
    assert reason in summary(first, second)


def test_the_nouns_of_another_language_are_not_called_names():
    found = small_model().explain("Wir haben den Zug verpasst.", "Wir haben den Bus verpasst.")
    assert found.summary.endswith('the first says "Zug" where the second says "Bus".')
    assert not found.differences


@pytest.mark.parametrize(
    ("changes", "score", "opening"),
    [
        ({}, 4.7, "4.70 out of 5 is typical of texts that mean the same"),
        ({}, 3.998, "3.998 out of 5 is typical of texts that are roughly alike"),
        ({"scale": Scale(1, 10)}, 8, "8.00 is in the upper third of this model's scale, from 1 to"),
        ({"training": {"config": {"start_edition": "basic@2"}}}, 2, "2.00 is in the middle third"),
        ({"threshold": 0.6}, 0.6, "0.60 reaches this model's threshold of 0.6, which means yes"),
        ({"threshold": 0.6}, 0.2, "0.20 is under this model's threshold of 0.6, which means no"),
    ],
)
def test_a_score_is_read_on_the_models_own_scale(changes, score, opening):
    model = replace(sts.load("basic"), **changes)
    said = summarise(model, ("Rain.", "Snow."), Verdict("different", "", score), [])
    assert said.startswith(f"A score of {opening}")


def test_every_built_in_group_has_a_label():
    assert GROUPS.keys() <= labels.GROUPS.keys()
    files = (ROOT / "conf/group").glob("*.yaml")
    layers = {path.stem for path in files if "members" in yaml.safe_load(path.read_text("utf-8"))}
    assert layers == labels.LAYERS.keys()


def test_a_users_group_is_labelled_by_its_docstring():
    class Bare(SimilarityGroup):
        def columns(self):
            return [type(self).__name__]

    class Rhymes(Bare):
        """Words that rhyme.

        It compares their endings.
        """

    features = FeatureSet({"bare": Bare(), "rhymes": Rhymes()})
    found = [labels.label_of(name, features) for name in features.groups]
    assert found == [labels.UNKNOWN, "Words that rhyme"]
