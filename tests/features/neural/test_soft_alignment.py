import pytest

from sts.features.neural.soft_alignment import SoftAlignment

pytestmark = pytest.mark.real


def measures(first, second):
    group = SoftAlignment(name="m")
    return dict(zip(group.columns(), group.transform([(first, second)])[0], strict=True))


def test_the_alignment_shown_is_the_one_scored():
    pair = ("The physician doesn't own 1,500 cars.", "A doctor has an automobile.")
    forward, backward = SoftAlignment().align(*pair)
    assert " ".join(match.word for match in forward) == pair[0].removesuffix(".")
    assert {("physician", "doctor"), ("cars", "automobile")} <= {m[:2] for m in forward}
    assert forward[0].weight < forward[1].weight / 2
    scores = sorted(sum(m.similarity * m.weight for m in side) for side in (forward, backward))
    values = measures(*pair)
    assert [values["m_align_low"], values["m_align_high"]] == pytest.approx(scores, abs=1e-5)
    worst = min(match.similarity for match in forward + backward)
    assert values["m_align_worst"] == pytest.approx(worst, abs=1e-5)


def test_a_word_has_no_partner_in_an_empty_text():
    nothing, (rain,) = SoftAlignment().align("", "rain")
    assert (nothing, rain.partner, rain.similarity) == ([], None, 0)


def test_swapped_roles_show_more_than_a_passive():
    swapped = measures("The tenant sued the owner.", "The owner sued the tenant.")
    passive = measures("The tenant sued the owner.", "The owner was sued by the tenant.")
    assert swapped["m_roles"] < passive["m_roles"]
    assert swapped["m_mid_roles"] < passive["m_mid_roles"]
    assert swapped["m_word_order"] == 0


def test_another_thing_shows_more_than_a_synonym():
    other = measures("She bought a sofa.", "She bought a parrot.")
    synonym = measures("She bought a sofa.", "She bought a couch.")
    for column in ("m_new_words", "m_content_worst_low", "m_matched_low"):
        assert other[column] < synonym[column]
    assert other["m_word_order"] == 1
