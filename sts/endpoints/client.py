"""Sends requests through OpenAI's client, a few at a time, and words its failures for users."""

import json
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from multiprocessing.pool import ThreadPool
from typing import Any, TypeVar
from urllib.parse import urlsplit

from sts.endpoints.address import Endpoint
from sts.endpoints.usage import add_usage
from sts.errors import EndpointError
from sts.progress import track
from sts.settings import endpoint_limits
from sts.storage.urls import SECONDS_TO_CONNECT, failure_reason

Item = TypeVar("Item")

# The client would add others from the OPENAI_ variables, which are meant for OpenAI alone.
_HEADERS = {"host", "accept", "accept-encoding", "content-length", "content-type", "user-agent"}
_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")
_LONGEST_QUOTE = 600


class RejectedError(EndpointError):
    """A server will not take one request as it is, and may take others."""


class Session:
    """Posts requests to one endpoint, from any thread. The client retries those that may pass."""

    def __init__(self, endpoint: Endpoint) -> None:
        import openai

        self._endpoint, self._key, self.limits = endpoint, endpoint.key, endpoint_limits()
        self._usages: list[object] = []
        seconds = self.limits.timeout
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            api_key="unused",  # Without one, it would take OPENAI_API_KEY.
            max_retries=self.limits.retries,
            timeout=openai.Timeout(seconds, connect=min(seconds, SECONDS_TO_CONNECT)),
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,  # They would take the texts to a place that nobody named.
                trust_env=not _LOOPBACK.fullmatch(urlsplit(endpoint.url).hostname or ""),
                event_hooks={"request": [self._set_headers]},
            ),
        )

    def post(self, route: str, body: Mapping[str, Any]) -> dict[str, Any]:
        """Return the server's answer, which is a JSON object."""
        import openai

        # No error is chained, as the client's own may quote the key.
        try:
            text = self._client.post(route, body=body, cast_to=str)
        except openai.APITimeoutError:
            raise self.error(
                f"gave no answer in {self.limits.timeout:g} s. To wait longer, set "
                "STS_ENDPOINT_TIMEOUT."
            ) from None
        except openai.APIStatusError as error:
            raise self._status_error(error.status_code, error.response.text) from None
        except openai.APIError as error:
            raise self.error(f"cannot be reached: {self.quote(failure_reason(error))}") from None
        try:
            answer: dict[str, Any] = json.loads(text)
            self._usages.append(answer.get("usage"))
        except (ValueError, AttributeError):
            raise self.nonsense(text) from None
        return answer

    def error(self, complaint: str, kind: type[EndpointError] = EndpointError) -> EndpointError:
        """Return an error that names the endpoint."""
        return kind(f"The endpoint {self._endpoint.url} {complaint}")

    def nonsense(self, answer: object) -> EndpointError:
        """Return the error for an answer that breaks the protocol."""
        return self.error(f"does not answer in OpenAI's protocol. It said: {self.quote(answer)}")

    def quote(self, said: object) -> str:
        """Return the start of what the server said, on one line and without the key."""
        text = said if isinstance(said, str) else json.dumps(said)
        text = text.replace(self._key, "***") if self._key else text
        printable = "".join(each if each.isprintable() else " " for each in text[:_LONGEST_QUOTE])
        return " ".join(printable.split())

    def close(self) -> None:
        """Close the connections, and count what was used."""
        self._client.close()
        tokens = Counter[str]()
        for usage in self._usages:
            counts = usage.items() if isinstance(usage, dict) else ()
            tokens.update({name: count for name, count in counts if isinstance(count, int)})
        add_usage(**{**tokens, "requests": len(self._usages), "refusals": 0})

    def _set_headers(self, request: Any) -> None:
        for name in request.headers.keys() - _HEADERS:
            del request.headers[name]
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _status_error(self, status: int, text: str) -> EndpointError:
        variable, said = self._endpoint.key_variable, f"answered {status}: {self.quote(text)}"
        if status == 401:  # Its words are not shown, as they tend to hold a part of the key.
            return self.error(
                f"refused the key in {variable}." if self._key else f"wants a key in {variable}."
            )
        if 300 <= status < 400:
            return self.error("redirects to another address. If you trust that one, name it.")
        if status == 404:
            return self.error(f"{said}\nCheck the model's name, and whether the URL lacks /v1.")
        if status == 429:
            return self.error(
                f"{said}\nLower STS_ENDPOINT_CONCURRENCY or raise STS_ENDPOINT_RETRIES. The "
                "answers so far are kept."
            )
        return self.error(said, RejectedError if status in (400, 403, 413, 422) else EndpointError)


def send_all(
    endpoint: Endpoint,
    send: Callable[[Session, Item], None],
    items: Sequence[Item],
    description: str,
) -> None:
    """Call `send` on each item, with a bounded number under way at once.

    After an error no further item is begun. Those under way are finished, as they are paid for.
    """
    if not items:
        add_usage()
        return
    session = Session(endpoint)
    errors: list[Exception] = []

    def attempt(item: Item) -> None:
        try:
            if not errors:
                send(session, item)
        except Exception as error:
            errors.append(error)

    try:
        # Its threads are daemons, so Ctrl-C does not wait for a slow server.
        with ThreadPool(min(session.limits.concurrency, len(items))) as pool:
            list(track(pool.imap_unordered(attempt, items), description, len(items)))
    finally:
        session.close()
    if errors:
        raise errors[0]
