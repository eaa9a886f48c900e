"""The short cuts for ASCII and for batches give what the general rules give, in bounded memory."""

from hypothesis import given
from hypothesis import strategies as st

from sts.features.measures.numbering import number
from sts.features.measures.word_numbers import number_words
from sts.support.word_cache import LONGEST_WORD, MOST_WORDS, WordCache
from sts.text.normalise import normalise
from sts.text.quantities import find_quantities
from sts.text.words import split_cased_words, split_words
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


@seeded(1)
@given(st.lists(texts.map(normalise), max_size=4))
def test_a_batch_is_split_as_its_texts_are(batch):
    ours, expected = number_words(batch), number([split_words(text) for text in batch])
    assert ours.items == expected.items
    assert ours.numbers.tolist() == expected.numbers.tolist()
    assert ours.starts.tolist() == expected.starts.tolist()


def test_a_word_cache_outlasts_a_growing_vocabulary():
    cache = WordCache(len)
    assert all(cache[str(n)] == len(str(n)) for n in range(MOST_WORDS + 10))
    assert cache["x" * (LONGEST_WORD + 1)] == LONGEST_WORD + 1
    assert len(cache) == 10
