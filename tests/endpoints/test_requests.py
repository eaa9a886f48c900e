"""What the served groups send, keep and count, and what they do when a server misbehaves."""

import threading
import traceback

import numpy as np
import pytest

from sts import on_endpoint
from sts.endpoints.usage import counting_usage
from sts.errors import ConfigError, EndpointError
from sts.features.served.embedding import EndpointEmbedding
from sts.features.served.judge import LanguageModelJudge
from tests.endpoints.mock import MockEndpoint, Raw, completion, cosine, vector, vectors

KEY = "sk-not-a-real-key-0123"
PAIR = ("The ferry is late.", "The ferry is delayed.")
PAIRS = [(f"Gate {number} is open.", f"They opened gate {number}.") for number in range(6)]
AT_ONCE = {"Retry-After-Ms": "1"}
GROUPS = pytest.mark.parametrize("kind", [EndpointEmbedding, LanguageModelJudge])


def test_an_embedding_is_the_cosine_of_the_servers_vectors(named):
    pairs = [(f"text {number}", f"other text {number**2}") for number in range(40)]
    values = EndpointEmbedding("m").transform([*pairs, ("a", "a"), ("", "a")])
    np.testing.assert_allclose(values[:, 0], [*(cosine(*p) for p in pairs), 1, 0], atol=1e-6)
    assert max(len(each.texts) for each in named.requests) == 32


def test_an_embeddings_prompt_dimensions_and_cut(named):
    group = EndpointEmbedding("m", prompt="query: ", dimensions=8, max_characters=9)
    found = group.sentence_vectors([PAIR[0], " "])
    wanted = vector("query: The ferry")[:8]
    np.testing.assert_allclose(found, [wanted / np.linalg.norm(wanted), np.zeros(8)], atol=1e-6)
    assert group.sentence_vectors([]).shape == (0, 8)
    with pytest.raises(ConfigError, match="has 96 dimensions"):
        group.set_params(dimensions=97).prepare()


def test_a_judge_takes_the_mean_of_both_orders_on_the_prompts_scale(named):
    answers = {PAIR: completion("5"), PAIR[::-1]: completion("3", [("3", {"3": 0.6, "1": 0.2})])}
    named.answer = lambda request: answers[tuple(request.texts)]
    judge = LanguageModelJudge("m", prompt="{first} like {second}?", lowest=1)
    assert judge.transform([PAIR]).tolist() == [[pytest.approx(((5 + 2.5) / 2 - 1) / 4), 0]]


@GROUPS
def test_nothing_is_paid_for_twice(kind, named):
    first = kind("m").transform([*PAIRS, *PAIRS])
    asked = [each.body.get("input") or [each.prompt] for each in named.requests]
    assert sum(map(len, asked)) == len({text for each in asked for text in each})
    with counting_usage() as usage:
        again = kind("m", name="other").transform([pair[::-1] for pair in PAIRS])
    assert again.tolist() == first[: len(PAIRS)].tolist()
    assert len(named.requests) == len(asked)
    assert usage["endpoint/prompt_tokens"] == 0


@GROUPS
def test_another_model_prompt_or_server_is_asked_anew(kind, named):
    for group in (kind("m"), kind("n"), kind("m", prompt="{first} {second}")):
        named.requests.clear()
        group.transform([PAIR])
        assert named.requests
    with MockEndpoint() as other, on_endpoint(other.url):
        kind("m").transform([PAIR])
    assert other.requests


@pytest.mark.parametrize(
    ("refusal", "is_kept"),
    [
        (completion("I cannot rate that from 0 to 5."), True),
        (completion(None, refusal="No."), True),
        (Raw(400, {"error": {"code": "content_filter"}}), False),
        (Raw(400, {"error": {"message": "the request exceeds the available context size"}}), False),
    ],
)
def test_a_refusal_in_either_order_is_marked_and_counted(refusal, is_kept, named, caplog):
    named.answer = lambda request: refusal if tuple(request.texts) == PAIR else None
    for _ in range(2):
        with counting_usage() as usage:
            values = LanguageModelJudge("m").transform([PAIR, PAIRS[0]])
        assert (values[0].tolist(), values[1, 1], usage["endpoint/refusals"]) == ([0.5, 1], 0, 1)
    assert len(named.requests) == (4 if is_kept else 5)
    assert "no score for 1 of 2 pairs" in caplog.text


def test_a_server_that_rejects_log_probabilities_is_asked_without(named):
    rejection = Raw(422, {"detail": "Unsupported fields: logprobs"})
    named.answer = lambda request: rejection if "logprobs" in request.body else completion("4")
    assert LanguageModelJudge("m").transform([PAIR]).tolist() == [[0.8, 0]]


@GROUPS
def test_throttling_is_waited_out(kind, named, monkeypatch):
    monkeypatch.setenv("STS_ENDPOINT_CONCURRENCY", "1")
    faults = [Raw(429, headers=AT_ONCE), Raw(503, headers=AT_ONCE), Raw(429, headers=AT_ONCE)]
    named.answer = lambda _: faults.pop() if faults else None
    with counting_usage() as usage:
        assert kind("m").transform([PAIR])[0, 0] > 0.5
    assert (len(named.requests), usage["endpoint/requests"]) == (5, 2)


def test_lasting_throttling_stops_the_work_and_keeps_the_answers(named, monkeypatch):
    monkeypatch.setenv("STS_ENDPOINT_CONCURRENCY", "1")
    monkeypatch.setenv("STS_ENDPOINT_RETRIES", "2")
    named.answer = lambda _: Raw(429, "Slow down", AT_ONCE) if len(named.requests) > 5 else None
    with counting_usage() as usage, pytest.raises(EndpointError, match="429: Slow down"):
        LanguageModelJudge("m").transform(PAIRS)
    assert (len(named.requests), usage["endpoint/prompt_tokens"]) == (5 + 3, 50)
    named.answer, named.requests = lambda _: None, []
    LanguageModelJudge("m").transform(PAIRS)
    assert len(named.requests) == 12 - 5


def test_requests_go_out_together_up_to_the_bound(named, monkeypatch):
    monkeypatch.setenv("STS_ENDPOINT_CONCURRENCY", "3")
    together, waiting, counts = threading.Barrier(3, timeout=120), set(), []

    def answer(request):
        waiting.add(request.prompt)
        together.wait()
        counts.append(len(waiting))
        together.wait()
        waiting.remove(request.prompt)

    named.answer = answer
    LanguageModelJudge("m").transform(PAIRS)
    assert counts == [3] * 12


@GROUPS
def test_a_silent_server_is_given_up(kind, named, monkeypatch):
    monkeypatch.setenv("STS_ENDPOINT_TIMEOUT", "0.1")
    monkeypatch.setenv("STS_ENDPOINT_RETRIES", "0")
    named.answer = lambda _: named.closing.wait() and None
    with pytest.raises(EndpointError, match=r"no answer in 0\.1 s.*STS_ENDPOINT_TIMEOUT"):
        kind("m").transform([PAIR])


@GROUPS
@pytest.mark.parametrize(
    "nonsense",
    [
        "<html>Log in</html>",
        "",
        "[1]",
        {"error": "busy"},
        {"data": [], "choices": []},
        {"data": [{"index": 0, "embedding": "AAAA"}], "choices": [{"message": {"content": 4}}]},
        {"data": [{"index": 0, "embedding": [[1.0]]}], "choices": [None]},
        {"data": [{"index": 0, "embedding": [1.0, None]}]},
        {"data": [{"index": 0, "embedding": [0.0, 0.0]}]},
        {"data": [{"index": 0, "embedding": []}]},
    ],
)
def test_nonsense_is_an_error_and_is_not_kept(kind, nonsense, named):
    named.answer = lambda _: Raw(200, nonsense)
    with pytest.raises(EndpointError, match=f"The endpoint {named.url} (does not answer|gave a)"):
        kind("m").transform([PAIR])
    named.answer = lambda _: None
    assert kind("m").transform([PAIR])[0, 0] > 0.5


def test_vectors_of_another_length_name_the_cache_to_delete(named):
    EndpointEmbedding("m").prepare()
    shorter = [{"index": at, "embedding": [1.0, 2.0]} for at in range(2)]
    named.answer = lambda _: {"data": shorter}
    with pytest.raises(EndpointError, match=r"different lengths.*sqlite"):
        EndpointEmbedding("m").transform([PAIR])


def test_a_saved_group_notices_another_model_under_its_name(named):
    trained, loaded = EndpointEmbedding("m"), EndpointEmbedding("m")
    trained.prepare()
    loaded.restore_state(trained.export_state())
    with MockEndpoint() as other, on_endpoint(other.url):
        other.answer = lambda request: vectors(request.texts, seed=1)
        with pytest.raises(EndpointError, match="serves another model"):
            loaded.transform([PAIR])
    assert [each for each in other.requests if PAIR[0] in each.texts] == []
    assert loaded.transform([PAIR])[0, 0] == pytest.approx(cosine(*PAIR))


@GROUPS
def test_texts_follow_no_redirect(kind, named):
    with MockEndpoint() as other:
        named.answer = lambda request: Raw(307, headers={"Location": other.url + request.path[3:]})
        with pytest.raises(EndpointError, match="redirects"):
            kind("m").transform([PAIR])
    assert other.requests == []


def test_the_variables_for_openai_and_for_proxies_play_no_part_on_loopback(named, monkeypatch):
    with MockEndpoint() as other:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", KEY)
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Key: {KEY}\nAuthorization: {KEY}")
        for name in ("OPENAI_BASE_URL", "http_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, other.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name)
        LanguageModelJudge("m").transform([PAIR])
    assert (len(named.requests), other.requests) == (2, [])
    assert KEY not in str(named.requests)
    assert "authorization" not in named.requests[0].headers


@pytest.mark.parametrize("status", [200, 400, 401, 404, 500])
def test_a_key_that_a_server_repeats_is_in_no_error(status, named, monkeypatch):
    monkeypatch.setenv("STS_API_KEY", f"{KEY}\n")
    named.answer = lambda request: Raw(status, {"error": request.headers}, AT_ONCE)
    with pytest.raises(EndpointError) as raised:
        LanguageModelJudge("m").transform([PAIR])
    assert named.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert KEY not in "".join(traceback.format_exception(raised.value))


def test_each_of_several_servers_gets_only_its_own_key(server, monkeypatch):
    monkeypatch.setenv("STS_API_KEY", KEY)
    with MockEndpoint() as other, on_endpoint([server.url, f"org/n:1b={other.url}"]):
        own = f"STS_API_KEY_127_0_0_1_{other.server_port}"
        with pytest.raises(ConfigError, match=own):
            LanguageModelJudge("m").transform([PAIR])
        monkeypatch.delenv("STS_API_KEY")
        monkeypatch.setenv(own, KEY)
        for model in ("m", "org/n:1b"):
            LanguageModelJudge(model).transform([PAIR])
    sent = [{r.headers.get("authorization") for r in each.requests} for each in (server, other)]
    assert sent == [{None}, {f"Bearer {KEY}"}]


@pytest.mark.parametrize(
    "url",
    [
        "http://me:{key}@{host}",
        "http://{key}@{host}",
        "http://{host}?key={key}",
        "http://{host}/{key}",
        "m=http://me:{key}@{host}",
        "{key}",
        "{host}",
        "ftp://{host}",
        "http://",
        "http://{host} x",
        "",
    ],
)
def test_a_url_that_is_malformed_or_holds_a_key_is_refused_and_not_shown(url, server, monkeypatch):
    monkeypatch.setenv("STS_API_KEY", KEY)
    given = url.format(key=KEY, host=f"127.0.0.1:{server.server_port}")
    with pytest.raises(ConfigError, match="endpoint") as raised, on_endpoint(given):
        pass
    assert KEY not in str(raised.value)


def test_two_urls_for_one_model_are_refused(server):
    with pytest.raises(ConfigError, match="MODEL=URL"), on_endpoint([server.url, f"{server.url}2"]):
        pass


@pytest.mark.parametrize(
    ("variable", "value"),
    [("STS_ENDPOINT_CONCURRENCY", "0"), ("STS_ENDPOINT_TIMEOUT", "nan"), ("STS_API_KEY", "a\nb")],
)
def test_a_bad_variable_is_named(variable, value, named, monkeypatch):
    monkeypatch.setenv(variable, value)
    with pytest.raises(ConfigError, match=variable):
        LanguageModelJudge("m").transform([PAIR])
