import pytest

from sts.features.surface.overlap import LemmaOverlap

pytestmark = pytest.mark.real


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("The children wrote letters.", "The child writes a letter!", 1),
        ("The mice were sleeping.", "A mouse is eating some cheese.", 2 / 4),
        ("?!", "+++", 0),
        ("?!", "!?", 1),
    ],
)
def test_share_of_the_smaller_set_of_lemmas(first, second, expected):
    assert LemmaOverlap().transform([(first, second)]).item() == pytest.approx(expected)
