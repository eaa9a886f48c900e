"""The groups that look for what plain overlap misses."""

import pytest

from sts.features.alignment.aligner import align
from sts.features.alignment.details import Details
from sts.features.alignment.roles import Roles
from sts.features.alignment.weighted_overlap import WeightedOverlap
from sts.features.alignment.word_alignment import WordAlignment
from sts.text.sentence import Sentence


def measure(group, first, second):
    return dict(zip(group.columns(), group.transform([(first, second)])[0], strict=True))


@pytest.mark.parametrize(
    ("column", "sentence", "differs", "agrees"),
    [
        ("number_conflict", "3 people fell.", "30 people fell.", "Three people fell."),
        ("number_conflict", "It took 2 hours.", "It took 2 days.", "It took 120 minutes."),
        ("date_conflict", "We met in Sept 1999.", "We met in May 1999.", "September 1999 it was."),
        ("name_conflict", "He left for Oslo.", "He left for Lima.", "he went to oslo"),
        ("negation_difference", "It isn't safe.", "It is safe.", "It is never safe."),
        ("opposite_words", "Prices rose.", "Prices fell.", "Prices climbed."),
        ("polarity_flipped", "It is not safe.", "It is safe.", "It is unsafe."),
        ("slots_swapped", "Ann sued Bob.", "Bob sued Ann.", "Bob was sued by Ann."),
        (
            "slots_swapped",
            "Fly from Rome to Oslo.",
            "Fly from Oslo to Rome.",
            "Fly to Oslo from Rome.",
        ),
        ("slots_swapped", "Cats chase dogs.", "Dogs chase cats.", "Dogs and cats chase."),
        ("preposition_conflict", "It is on the bed.", "It is under the bed.", "It lies on a bed."),
        ("quotation_difference", 'He said "go home".', "He said go home.", '"Go home," he said.'),
    ],
)
def test_details_tell_a_change_from_a_rewording(column, sentence, differs, agrees):
    assert measure(Details(), sentence, differs)[column] == 1
    assert measure(Details(), sentence, agrees)[column] == 0


def test_numbers_are_near_or_far():
    near = measure(Details(), "It cost 100 euros.", "It cost 90 euros.")["number_distance"]
    far = measure(Details(), "It cost 100 euros.", "It cost 10 euros.")["number_distance"]
    assert (near, far) == pytest.approx((0.1, 0.9))


def test_a_rare_shared_word_counts_for_more_than_a_common_one():
    rare = measure(WeightedOverlap(), "good axolotl", "new axolotl")
    common = measure(WeightedOverlap(), "good axolotl", "good tapir")
    assert rare["overlap_both"] > 0.6 > 0.4 > common["overlap_both"]


def test_overlap_knows_which_side_is_covered():
    values = measure(WeightedOverlap(), "three colours", "3 colors of autumn leaves")
    assert values["overlap_higher"] > 0.9 > 0.6 > values["overlap_lower"]


@pytest.mark.real
@pytest.mark.parametrize(
    ("column", "sentence", "differs", "agrees"),
    [
        (
            "roles_swapped",
            "The tenant sued the owner.",
            "The owner sued the tenant.",
            "The owner was sued by the tenant.",
        ),
        ("antonyms", "The room is vacant and noisy.", "The room is quiet.", "The room is loud."),
        ("entity_conflict", "She flew to Paris.", "She flew to Berlin.", "She went to Paris."),
        (
            "negated_differently",
            "He did not sing, but danced.",
            "He sang, but did not dance.",
            "He danced, and did not sing.",
        ),
    ],
)
def test_roles_tell_a_change_from_a_rewording(column, sentence, differs, agrees):
    assert measure(Roles(), sentence, differs)[column] == 1
    assert measure(Roles(), sentence, agrees)[column] == 0


@pytest.mark.real
def test_alignment_is_one_to_one_and_follows_the_context():
    found = align(Sentence("A red car passed a red house."), Sentence("The red house has a couch."))
    assert list(zip(found.rows, found.columns, strict=True)) == [(3, 0), (4, 1)]


@pytest.mark.real
def test_alignment_credits_synonyms_and_penalises_extra_words(tmp_path):
    (tmp_path / "corpus.txt").write_text("cats chase mice\ndogs chase cats\nmice fear dogs\n")
    group = WordAlignment(vector_corpus=str(tmp_path / "corpus.txt"))
    synonyms = measure(group, "A kid bought a sofa.", "A child purchased a couch.")
    longer = measure(group, "A kid bought a sofa.", "A kid bought a sofa with stolen diamonds.")
    assert synonyms["aligned_share"] == 1
    assert longer["aligned_higher"] == 1 > 0.7 > longer["aligned_lower"]
    assert longer["related_most_missing"] > longer["related_least_missing"] == 0
