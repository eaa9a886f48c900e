import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from sts.errors import ConfigError
from sts.features.surface.overlap import CharacterNgrams, WordNgrams
from tests.features.random_texts import letter_pairs


def test_character_ngrams_against_scikit_learn():
    sizes = [9, 2, 5, 3]
    for first, second in letter_pairs(30, 30, "xy"):
        texts = [f" {first} rain {second} ", f" {second} rainy "]
        expected = [
            cosine_similarity(
                CountVectorizer(analyzer="char", ngram_range=(n, n), binary=True).fit_transform(
                    texts
                )
            )[0, 1]
            for n in sizes
        ]
        assert CharacterNgrams(sizes).transform([texts])[0] == pytest.approx(expected)


def test_word_ngrams_on_a_worked_example():
    group = WordNgrams([1, 2], keep_stop_words=True)
    (values,) = group.transform([("a rose is a rose", "a rose is a flower too")])
    assert dict(zip(group.columns(), values, strict=True)) == {
        "word_1gram_jaccard": 3 / 5,
        "word_1gram_containment": 1,
        "word_2gram_jaccard": 3 / 5,
        "word_2gram_containment": 1,
    }


@pytest.mark.parametrize(
    ("settings", "expected"), [({}, 1), ({"stem": False}, 0), ({"keep_stop_words": True}, 0.5)]
)
def test_settings_choose_the_words(settings, expected):
    assert WordNgrams(**settings).transform([("the cats jumped", "a cat jumps")])[0, 0] == expected


@pytest.mark.parametrize("family", [CharacterNgrams, WordNgrams])
class TestBothFamilies:
    def test_a_text_shorter_than_n_is_compared_whole(self, family):
        same, different = family([15]).transform([("Rain.", "rain"), ("rain", "train")])
        assert same.min() == 1
        assert different.max() == 0

    @pytest.mark.parametrize("sizes", [[], 3, [0], [2, 2], [2.5], "12"])
    def test_bad_sizes_are_named(self, family, sizes):
        with pytest.raises(ConfigError, match=r"ngrams\.sizes"):
            family(sizes).prepare()
