import math
from itertools import product

import numpy as np
import pytest

from experiments.nltk_wordnet import nltk_information_content, nltk_synset, nltk_wordnet
from sts.errors import ConfigError
from sts.features.knowledge.wordnet import LinJiangConrath, WordNetPath, content_matches
from sts.features.knowledge.words import word_similarities
from sts.features.numbering import number
from sts.lexicons.wordnet.database import load_wordnet
from sts.lexicons.wordnet.taxonomy import IC_CORPORA, load_information_content, load_taxonomy

pytestmark = pytest.mark.real

NOUNS = ["woman", "lady", "violin", "guitar", "sofa", "couch", "dog", "idea", "paris", "car"]
VERBS = ["enjoy", "listen", "walk", "stroll", "buy", "purchase", "slice", "inhibit"]
WORDS = {"n": NOUNS, "v": VERBS}
MEASURES = ["lin", "jiang_conrath", "resnik", "path", "wu_palmer", "leacock_chodorow"]


def ours(pos, measure, **settings):
    words = [(word, pos) for word in WORDS[pos]]
    return word_similarities(words, words, measure, tagged_senses=True, **settings)


def best_of_senses(pos, score):
    senses = [nltk_wordnet().synsets(word, pos) for word in WORDS[pos]]
    best = np.array([[max(map(score, product(a, b))) for b in senses] for a in senses])
    np.fill_diagonal(best, 1)
    return best


@pytest.mark.parametrize(("pos", "corpus"), [("n", "bnc"), ("v", "bnc"), ("n", "semcor")])
def test_content_measures_equal_nltks_between_counted_senses(pos, corpus):
    counts = nltk_information_content(corpus)
    senses = [sense for word in WORDS[pos] for sense in load_wordnet().synsets(word, pos)]
    senses = [sense for sense in senses if counts[pos][nltk_synset(sense).offset()]]
    texts = number([[(sense,)] for pair in product(senses, repeat=2) for sense in pair])
    matches = np.array(content_matches(texts, corpus))[:, ::2]
    lin, distance, resnik = matches.reshape(3, len(senses), len(senses))
    for (i, a), (j, b) in product(enumerate(map(nltk_synset, senses)), repeat=2):
        assert math.isclose(lin[i, j], a.lin_similarity(b, counts), abs_tol=1e-9)
        assert math.isclose(distance[i, j], 1 / a.jcn_similarity(b, counts), abs_tol=1e-9)
        unscaled = resnik[i, j] * math.log(counts[pos][0])
        assert math.isclose(unscaled, a.res_similarity(b, counts), abs_tol=1e-9)


@pytest.mark.parametrize("pos", "nv")
def test_words_score_as_their_best_senses_in_nltk(pos):
    counts = nltk_information_content("bnc")
    lin = best_of_senses(pos, lambda pair: pair[0].lin_similarity(pair[1], counts))
    jcn = best_of_senses(pos, lambda pair: min(1, pair[0].jcn_similarity(pair[1], counts)))
    path = best_of_senses(pos, lambda pair: pair[0].path_similarity(pair[1]))
    assert ours(pos, "lin", ic_corpus="bnc") == pytest.approx(lin)
    assert ours(pos, "jiang_conrath", ic_corpus="bnc") == pytest.approx(jcn)
    assert ours(pos, "path") == pytest.approx(path)


@pytest.mark.parametrize(
    ("first", "second", "published"),
    [("woman", "lady", 0.35), ("play", "enjoy", 0.09), ("violin", "guitar", 0.25)],
)
def test_jiang_conrath_gives_table_9_of_the_thesis(first, second, published):
    score = word_similarities([(first, "")], [(second, "")], "jiang_conrath")
    assert score[0, 0] == pytest.approx(published, abs=0.01)


def test_leacock_chodorow_is_nltks_over_its_top_score():
    top = math.log(2 * 13)
    expected = best_of_senses("v", lambda pair: pair[0].lch_similarity(pair[1]) / top)
    assert ours("v", "leacock_chodorow") == pytest.approx(expected)
    # NLTK reads every noun to find their depth, so this is its documented score for dog and cat.
    score = word_similarities(
        [("dog", "n")], [("cat", "n")], "leacock_chodorow", tagged_senses=True
    )
    assert score[0, 0] == pytest.approx(2.028 / math.log(2 * 19), abs=1e-3)


def test_wu_palmer_takes_the_best_common_subsumer():
    def score(pair):
        a, b = (synset._shortest_hypernym_paths(False) for synset in pair)
        depths = {subsumer: subsumer.max_depth() + 1 for subsumer in a.keys() & b.keys()}
        return max(2 * depth / (2 * depth + a[s] + b[s]) for s, depth in depths.items())

    scores = ours("n", "wu_palmer")
    assert scores == pytest.approx(best_of_senses("n", score))
    violin, guitar = (nltk_wordnet().synsets(word)[0] for word in ("violin", "guitar"))
    assert scores[2, 3] == pytest.approx(violin.wup_similarity(guitar))


@pytest.mark.parametrize("corpus", IC_CORPORA)
def test_content_is_finite_and_never_above_that_of_a_hyponym(corpus):
    content, _ = load_information_content(corpus)
    taxonomy = load_taxonomy()
    below = np.repeat(content[:-1], np.diff(taxonomy.starts))
    assert np.isfinite(content).all()
    assert (below >= content[taxonomy.subsumers]).all()


@pytest.mark.parametrize("measure", MEASURES)
def test_awkward_words(measure):
    def score(first, second):
        return word_similarities([(first, "")], [(second, "")], measure)[0, 0]

    assert score("entity", "entity") == score("zxqv", "zxqv") == score("tiny", "petite") == 1
    assert score("zxqv", "blorft") == score("arrival", "arrive") == 0
    assert score("axolotl", "idea") < score("axolotl", "newt") < 1
    assert score("sofa", "dog") < score("sofa", "couch") <= 1
    assert word_similarities([], [("dog", "n")], measure).shape == (0, 1)


def test_tagged_senses_keep_to_the_part_of_speech():
    words = [("slice", "NOUN")], [("chop", "VERB")]
    assert word_similarities(*words, tagged_senses=True) == 0 < word_similarities(*words)


@pytest.fixture
def idf_corpus(tmp_path):
    """The idf is ln 2 for `woman` and ln 4 for all other words."""
    path = tmp_path / "corpus.txt"
    path.write_text("a woman\nanother woman\na violin\n")
    return str(path)


def test_sentences_score_by_idf_weighted_best_match(idf_corpus):
    woman, violin = word_similarities([("woman", ""), ("violin", "")], [("lady", "")])[:, 0]
    expected = ((woman + 2 * violin) / 3 + woman) / 2
    scores = LinJiangConrath(idf_corpus=idf_corpus).transform(
        [("The women with their violins", "a lady")]
    )
    assert scores[0, 0] == pytest.approx(expected)


def test_beyond_the_limit_common_words_match_by_lemma_only(idf_corpus):
    class Limited(WordNetPath):
        most_words = 1

    pairs = [("a woman and a sofa", "a woman and a couch"), ("a woman and a sofa", "a couch")]
    assert Limited(idf_corpus).transform(pairs)[:, 0] == pytest.approx([1, (2 / 3 + 1) / 2])


@pytest.mark.parametrize(
    "setting", [{"measure": "cosine"}, {"ic_corpus": "web"}, {"tagged_senses": "no"}]
)
def test_bad_settings_are_refused(setting):
    with pytest.raises(ConfigError, match=next(iter(setting))):
        word_similarities([], [], **setting)
