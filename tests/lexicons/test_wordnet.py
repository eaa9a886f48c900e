import subprocess
import sys

import pytest

from experiments.nltk_wordnet import nltk_synset, nltk_wordnet
from sts.lexicons.wordnet.database import load_wordnet

pytestmark = pytest.mark.real

WORDS = ["dog", "Geese", "running", "better", "axes", "wolves", "hot_dog", "was", "solar", "zxqv"]
WORDS += ["quickly", "happiest", "arrival", "rose", "s", "", "поезд", "won", "increases"]


@pytest.fixture(scope="module")
def wordnet():
    return load_wordnet()


def test_it_has_all_of_wordnet_3_0(wordnet):
    assert len(wordnet) == 117_659


@pytest.mark.parametrize("pos", [None, "n", "v", "a", "r"])
def test_senses_come_in_nltks_order(wordnet, pos):
    for word in WORDS:
        expected = list(dict.fromkeys(nltk_wordnet().synsets(word, pos)))
        assert [nltk_synset(synset) for synset in wordnet.synsets(word, pos)] == expected


@pytest.mark.parametrize(
    ("word", "pos", "expected"),
    [
        ("geese", None, ("goose",)),
        ("Saw", "v", ("saw", "see")),
        ("hot dogs", "n", ("hot_dog",)),
        ("geese", "v", ()),
    ],
)
def test_base_forms(wordnet, word, pos, expected):
    assert wordnet.base_forms(word, pos) == expected


def test_synsets_read_as_in_nltk(wordnet):
    relations = ["hypernym", "instance_hypernym", "hyponym", "part_meronym", "member_holonym"]
    relations += ["similar_to", "entailment", "cause", "attribute", "verb_group"]
    for synset in [*range(0, len(wordnet), 211), len(wordnet) - 1]:
        oracle = nltk_synset(synset)
        assert list(wordnet.lemma_names(synset)) == oracle.lemma_names()
        assert wordnet.definition(synset) == oracle.definition()
        assert list(wordnet.examples(synset)) == oracle.examples()
        for relation in relations:
            related = {nltk_synset(other) for other in wordnet.related(synset, relation)}
            assert related == set(getattr(oracle, f"{relation}s")())


def test_word_links_agree_with_nltk(wordnet):
    for word in WORDS:
        lemmas = [
            lemma
            for pos in "nvar"
            for base in wordnet.base_forms(word, pos)
            for lemma in nltk_wordnet().lemmas(base, pos)
        ]
        antonyms = [other for lemma in lemmas for other in lemma.antonyms()]
        derived = [other for lemma in lemmas for other in lemma.derivationally_related_forms()]
        derived += [other for lemma in lemmas for other in lemma.pertainyms()]
        assert wordnet.antonyms(word) == {lemma.name().lower() for lemma in antonyms}
        assert wordnet.derivations(word) == {lemma.name().lower() for lemma in derived}
    assert "lose" in wordnet.antonyms("won")
    assert "sun" in wordnet.derivations("solar")


def test_links_list_what_related_gives(wordnet):
    car = wordnet.synsets("car")[0]
    sources, targets = wordnet.links("meronym")
    assert tuple(targets[sources == car]) == wordnet.related(car, "part_meronym") != ()


def test_unknown_names_are_refused(wordnet):
    with pytest.raises(ValueError, match="one of hypernym"):
        wordnet.related(0, "parent")
    with pytest.raises(ValueError, match="'NOUN'"):
        wordnet.synsets("dog", "NOUN")


def test_loading_leaves_nltk_unimported(wordnet):
    script = "import sys, sts.lexicons.wordnet.database as w\n"
    script += "w.load_wordnet(); assert 'nltk' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_form_that_nltk_accepts_is_found(wordnet):
    lemmas = sorted(nltk_wordnet().all_lemma_names())[::500]
    endings = ["", "s", "es", "ves", "ies", "men", "ed", "ing", "er", "est"]
    for word in {
        lemma[:cut] + end for lemma in lemmas for cut in (None, -1, -3) for end in endings
    }:
        expected = list(dict.fromkeys(nltk_wordnet().synsets(word)))
        assert [nltk_synset(synset) for synset in wordnet.synsets(word)] == expected, word


@pytest.mark.parametrize("word", ["dog\0", "dog\ud800", "dog" * 100, "zzzz"])
def test_odd_words_have_no_senses(wordnet, word):
    assert wordnet.synsets(word) == ()


def test_hypernyms_keep_the_order_of_the_file(wordnet):
    hypernyms = wordnet.related(wordnet.synsets("dog")[0], "hypernym")
    assert [wordnet.lemma_names(each)[0] for each in hypernyms] == ["canine", "domestic_animal"]
