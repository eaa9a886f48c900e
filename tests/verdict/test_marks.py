import pytest

from sts.verdict.marks import marked


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("It is 1,400 now.", "It is 1,450 now.", [["1,400"], ["1,450"]]),
        ("I don’t  “know”", 'I don\'t "know"', [[], []]),
        ("a red van", "The red van, parked", [["a"], ["The", ", parked"]]),
        ("10² m", "102 m", [["10²"], ["102"]]),
        ("我爱你", "我恨你", [["爱"], ["恨"]]),
        ("", "👍🏽", [[], ["👍🏽"]]),
    ],
)
def test_what_differs_is_marked_in_the_texts_as_they_were_typed(first, second, expected):
    sides = marked(first, second)
    assert ["".join(text for text, _ in pieces) for pieces in sides] == [first, second]
    assert [[text for text, is_marked in pieces if is_marked] for pieces in sides] == expected
