"""The short cuts for ASCII give what the general rules give."""

from hypothesis import given
from hypothesis import strategies as st

from sts.text.frozen.normalise import normalise
from sts.text.frozen.quantities import find_quantities
from sts.text.frozen.words import split_cased_words, split_words
from tests.features.random_texts import texts
from tests.properties import seeded


@seeded(2)
@given(texts | st.text("aB1.,'` \t_", max_size=10))
def test_a_foreign_word_at_the_end_changes_nothing_before_it(raw):
    text = normalise(raw)
    assert normalise(f"{raw} é") == f"{text} é".lstrip()
    assert split_words(f"{text} z é") == (*split_words(f"{text} z"), "é")
    assert split_cased_words(f"{text} é") == [*split_cased_words(text), "é"]
    assert list(find_quantities(f"{text} é")) == list(find_quantities(text))
