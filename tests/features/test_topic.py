"""A long pair's score mixes how its parts match with what the texts are about as wholes."""

from dataclasses import replace

import numpy as np
import pytest

import sts
from sts.config import load_spec
from sts.errors import ConfigError
from sts.features.passages import trigram_vectors
from sts.features.topic import Topic
from sts.model import editions
from sts.text.frozen.passages import length, windows
from tests.model.small_models import small_model

HARBOUR = (
    "A storm tore through the harbour on Monday night and sank four fishing boats. "
    "Waves broke over the sea wall and flooded the fish market. "
    "The harbour master said that no fishermen were hurt. "
    "Repairs to the sea wall and the pier will take until spring. "
    "The council has promised loans to the owners of the boats."
)
SAME_STORY = (
    "Fishermen whose boats went down can borrow from the council, its leader announced. "
    "The pier stays closed for months, as engineers rebuild the sea wall. "
    "It was the worst storm that the harbour has seen in thirty years. "
    "Traders at the flooded fish market spent Tuesday clearing mud. "
    "Insurers put the damage to the fishing fleet at two million."
)
OTHER_STORY = (
    "The orchestra opens its season with a symphony that was lost for a century. "
    "A librarian found the manuscript behind a shelf of hymn books. "
    "Rehearsals began in August under a young conductor from Lisbon. "
    "Tickets for all three concerts sold out within an hour. "
    "A recording is planned, if a sponsor can be persuaded to pay."
)
MODELS = [
    "basic",
    "instant",
    *(pytest.param(name, marks=pytest.mark.real) for name in ("fast", "balanced")),
]


def without_topic(model):
    return replace(model, features=replace(model.features, topic=None))


@pytest.mark.parametrize("name", MODELS)
def test_the_topic_spreads_paragraphs_over_the_scale(name):
    model, pairs = sts.load(name), [(HARBOUR, SAME_STORY), (HARBOUR, OTHER_STORY)]
    scores, by_parts = model.predict(pairs), without_topic(model).predict(pairs)
    assert scores[0] > by_parts[0] + 0.1
    assert scores[1] < by_parts[1] - 0.1
    alone = [model.predict([pair[::-1]])[0] for pair in pairs]
    assert alone == pytest.approx(scores, abs=1e-6)


@pytest.mark.parametrize("name", ["basic", "instant"])
def test_sentences_keep_the_scores_of_the_edition_before(name):
    pairs = list(zip(HARBOUR.split(". "), SAME_STORY.split(". "), strict=True))
    before, newest = (sts.load(edition).predict(pairs) for edition in editions(name)[-2:])
    assert newest.tolist() == before.tolist()


def test_a_near_copy_is_judged_by_what_differs():
    model, pair = sts.load("basic"), (HARBOUR, HARBOUR.replace("no fishermen", "nine fishermen"))
    assert model.predict([pair]) == without_topic(model).predict([pair]) < 4.9


def test_copied_text_does_not_make_the_rest_look_alike():
    pairs = [(f"{HARBOUR} {SAME_STORY}", f"{HARBOUR} {OTHER_STORY}"), (HARBOUR, SAME_STORY)]
    assert Topic(words=0.5).measure(pairs, [])[:, 0] == pytest.approx([0, 0.5], abs=0.05)


def test_no_step_is_left_where_passages_begin():
    words = f"{HARBOUR} {OTHER_STORY} {SAME_STORY}".split()
    texts = [" ".join(words[:count]) for count in range(len(words))]
    pairs = [(each, OTHER_STORY) for each in texts if 122 < length(each) < 166]

    def largest_step(topic):
        features = replace(small_model().features, passage_length=128, topic=topic)
        return np.abs(np.diff(replace(small_model(), features=features).predict(pairs))).max()

    assert largest_step(Topic(words=0.35)) < 0.25 < 0.8 < largest_step(None)


def test_the_weight_rises_steadily_with_length():
    first, second = HARBOUR.split(), SAME_STORY.split()
    pairs = [(" ".join(first[:count]), " ".join(second[:count])) for count in range(1, 60)]
    weights = Topic(words=0.5).measure(pairs, [])[:, 0]
    assert (weights[20], weights[-1]) == (0, 0.5)
    assert 0 <= np.diff(weights).min() <= np.diff(weights).max() < 0.06


def test_an_encoder_whose_cosines_are_all_high_gives_the_same_topic():
    def spread(texts):
        return trigram_vectors(texts).toarray()

    def bunched(texts):
        return np.column_stack([0.5 * spread(texts), np.full(len(texts), 0.75**0.5)])

    pairs, topic = [(HARBOUR, SAME_STORY), (HARBOUR, OTHER_STORY)], Topic(vectors=0.5)
    assert topic.measure(pairs, [bunched]) == pytest.approx(topic.measure(pairs, [spread]))


def test_the_end_of_a_document_counts_for_its_topic():
    topic, encoders = Topic(vectors=1, window=32), [sts.load("instant").features.sentence_vectors]
    long = f"{OTHER_STORY} {SAME_STORY}"
    assert "".join(windows(long, 32)) == long
    without, with_end = topic.measure([(HARBOUR, OTHER_STORY), (HARBOUR, long)], encoders)[:, 1]
    assert with_end > without + 0.2


def test_training_adapts_the_whole_score_and_is_saved(tmp_path):
    stories = [each.split(". ") for each in (HARBOUR, SAME_STORY, OTHER_STORY)]
    texts = [". ".join(own[at:] + own[: at - 1]) for own in stories for at in (1, 2, 3)]
    pairs = [(a, b) for at, a in enumerate(texts) for b in texts[:at]]
    start = sts.load("basic")
    labels = 10 + 2 * start.predict(pairs)
    sts.train(pairs, labels, scale=(10, 20), model="basic", output=tmp_path / "own", tracking=False)
    model = sts.load(tmp_path / "own")
    assert model.predict(pairs) == pytest.approx(labels, abs=0.15)
    assert model.explain(HARBOUR, SAME_STORY).contributions["topic"]
    again = sts.train(pairs, labels, scale=(10, 20), model=model, tracking=False)
    assert again.features.columns == model.features.columns
    estimator = sts.SimilarityRegressor("basic", scale=(10, 20)).fit(pairs, labels)
    assert estimator.predict(pairs) == pytest.approx(model.predict(pairs))


def test_an_explanation_adds_up_with_the_topic():
    model = sts.load("instant")
    found = model.explain(HARBOUR, SAME_STORY)
    by_parts = without_topic(model).predict([(HARBOUR, SAME_STORY)])[0]
    assert found.adjustments["topic"] == pytest.approx(found.score - by_parts)
    terms = [found.baseline, *found.contributions.values(), *found.adjustments.values()]
    assert sum(terms) == pytest.approx(found.score)
    assert "topic" not in model.explain("A dog runs.", "The dog is running.").adjustments


@pytest.mark.parametrize("setting", ["{vectors:0.7,words:0.7}", "{word:0.2}", "true", "{words:-1}"])
def test_a_wrong_topic_is_refused(setting):
    with pytest.raises(ConfigError, match=r"features\.topic"):
        load_spec([f"features.topic={setting}"])
