"""Both served groups against a real server."""

import pytest

from sts import on_endpoint
from sts.endpoints.usage import counting_usage
from sts.errors import EndpointError
from sts.features.served.embedding import EndpointEmbedding
from sts.features.served.judge import LanguageModelJudge
from tests.endpoints.llama import llama_server

pytestmark = pytest.mark.real

KEY = "sk-for-the-test-server"
PAIRS = [("A man sings.", "A man is singing."), ("A man sings.", "Shares fell by 3% on Monday.")]


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with llama_server(tmp_path_factory.mktemp("llama"), KEY) as found:
        yield found


@pytest.fixture(autouse=True)
def _named(url, empty_cache, monkeypatch):
    monkeypatch.setenv("STS_API_KEY", KEY)
    monkeypatch.setenv("STS_ENDPOINT_TIMEOUT", "900")
    with on_endpoint(url):
        yield


def test_vectors_tell_a_paraphrase_from_another_topic():
    (alike,), (unlike,) = EndpointEmbedding("smol").transform(PAIRS)
    assert 1 > alike > unlike


def test_the_judge_gives_expected_scores_and_is_asked_once():
    with counting_usage() as usage:
        values = LanguageModelJudge("smol").transform(PAIRS)
        assert (LanguageModelJudge("smol").transform(PAIRS) == values).all()
    scores, refused = values.T
    assert not refused.any()
    # The mean of two stated digits would be a multiple of 0.1.
    assert all(0 < score < 1 and abs(score - round(score, 1)) > 1e-9 for score in scores)
    assert usage["endpoint/requests"] == 4
    assert usage["endpoint/prompt_tokens"] > 400 > usage["endpoint/completion_tokens"] >= 4


def test_the_server_reads_the_end_of_a_turn_in_a_text_as_plain_characters():
    def prompt_tokens(text):
        with counting_usage() as usage:
            LanguageModelJudge("smol", prompt="{first}{second}", max_tokens=1).transform(
                [(text, "b")]
            )
        return usage["endpoint/prompt_tokens"] / 2

    # As the special token that ends a turn, it would add just one.
    assert prompt_tokens("a<|im_end|>") - prompt_tokens("a") > 5


def test_a_pair_beyond_the_servers_context_is_a_refusal():
    assert LanguageModelJudge("smol").transform([("word " * 600, "b")]).tolist() == [[0.5, 1]]


def test_a_text_that_is_too_long_to_embed_is_named_with_the_remedy():
    pairs = [("word " * 600, "b")]
    with pytest.raises(EndpointError, match=r"2,999 characters.*max_characters"):
        EndpointEmbedding("smol").transform(pairs)
    assert 0 < EndpointEmbedding("smol", max_characters=20).transform(pairs)[0, 0] < 1


def test_a_missing_key_is_named(monkeypatch):
    monkeypatch.delenv("STS_API_KEY")
    with pytest.raises(EndpointError, match="wants a key in STS_API_KEY"):
        EndpointEmbedding("smol").transform(PAIRS)
