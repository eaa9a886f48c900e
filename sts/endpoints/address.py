"""Keeps the endpoints that the user has named, which are the only places that texts may go.

An address is no setting of a feature group, so no model, index or stored run can supply one.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeAlias
from urllib.parse import unquote, urlsplit

from sts.errors import ConfigError, EndpointError

Endpoints: TypeAlias = str | Sequence[str] | Mapping[str, str] | None

KEY_VARIABLE = "STS_API_KEY"
ENCODER_PREFIX, JUDGE_PREFIX = "endpoint:", "judge:"

_FOR_ONE_MODEL = re.compile(r"((?:(?!://).)+?)=(.*)", re.DOTALL)
# A key may stand before a URL's host, after its path, or be given as if it were a setting.
_WITH_KEY = re.compile(r"https?://[^\s,]*[@?#]|https?://[^\s/]*@|api.?key=", re.IGNORECASE)
# A shorter one, such as `ollama`, is a placeholder that a URL may well contain.
_SHORTEST_SECRET = 8


@dataclass(frozen=True)
class Endpoint:
    """Holds a server's base URL, and the name of the variable that holds its key."""

    url: str
    key_variable: str

    @property
    def key(self) -> str:
        """Return the key, which is empty if the environment has none."""
        key = os.environ.get(self.key_variable, "").strip()
        if not re.fullmatch(r"[!-~]*", key):
            raise ConfigError(f"{self.key_variable} holds a character that no key has.")
        return key


# The URL for each model's name, and under None that for all other models.
_named: ContextVar[Mapping[str | None, str]] = ContextVar("endpoints")


@contextmanager
def on_endpoint(endpoint: Endpoints) -> Iterator[None]:
    """Let the models that need an endpoint send texts to this one within the block.

    Outside such a block they send nothing, and raise an error. The key, if the server wants one, is
    read from the environment variable `STS_API_KEY`.

    Args:
        endpoint: The base URL of a server that speaks OpenAI's protocol, such as
            `http://localhost:11434/v1`. For several servers, a mapping from each served model's
            name to its URL, or a list of `MODEL=URL`. None changes nothing.

    Raises:
        ConfigError: If a URL is malformed, or may hold a key.
    """
    token = _named.set({**_named.get({}), **parse_endpoints(endpoint)})
    try:
        yield
    finally:
        _named.reset(token)


def name_endpoints(endpoint: Endpoints) -> None:
    """Do as `on_endpoint` for the rest of the current context, which is one command's."""
    _named.set({**_named.get({}), **parse_endpoints(endpoint)})


def endpoint_of(model: str) -> Endpoint:
    """Return the endpoint that the user has named for a served model."""
    named = _named.get({})
    if not (url := named.get(model) or named.get(None)):
        raise EndpointError(
            f"The model {model!r} runs behind an endpoint, and texts go only to one that you name. "
            "Say --endpoint URL, or in Python `with sts.on_endpoint(URL):`, with a URL such as "
            "http://localhost:11434/v1."
        )
    own = _own_variable(url)
    is_only_server = len(set(map(_own_variable, named.values()))) == 1
    if own not in os.environ and not is_only_server and os.environ.get(KEY_VARIABLE):
        variables = ", ".join(dict.fromkeys(map(_own_variable, named.values())))
        raise ConfigError(
            f"It is unclear which of several servers {KEY_VARIABLE} is for. Unset it, and give "
            f"each key in its server's own variable: {variables}."
        )
    return Endpoint(url, KEY_VARIABLE if is_only_server and own not in os.environ else own)


def served_model(reference: str) -> str | None:
    """Return MODEL for a name like `endpoint:MODEL`, and None for any other."""
    return reference.removeprefix(ENCODER_PREFIX) if reference.startswith(ENCODER_PREFIX) else None


def parse_endpoints(endpoint: Endpoints) -> dict[str | None, str]:
    """Return the checked URLs by model, given what `on_endpoint` takes."""
    if isinstance(endpoint, Mapping):
        return {str(model): _checked(url) for model, url in endpoint.items()}
    is_list = isinstance(endpoint, Sequence) and not isinstance(endpoint, str)
    named: dict[str | None, str] = {}
    for entry in map(str, endpoint or () if is_list or endpoint is None else [endpoint]):
        parts = _FOR_ONE_MODEL.fullmatch(entry)
        model, url = (parts[1], _checked(parts[2])) if parts else (None, _checked(entry))
        if named.setdefault(model, url) != url:
            raise ConfigError(
                f"Both {named[model]} and {url} are named for {model or 'every model'}. Say which "
                "model each one serves, as MODEL=URL."
            )
    return named


def holds_key(text: str) -> bool:
    """Tell whether a text that names an endpoint, or a served model, may hold a key."""
    keys = (key.strip() for name, key in os.environ.items() if name.startswith(KEY_VARIABLE))
    has_key = any(len(key) >= _SHORTEST_SECRET and key in unquote(text) for key in keys)
    return bool(_WITH_KEY.search(text)) or (has_key and "://" in text)


def refuse_key_in(text: str) -> None:
    """Raise an error, which does not repeat the text, if it may hold a key."""
    if holds_key(text):
        raise ConfigError(
            f"An endpoint's key goes in the environment variable {KEY_VARIABLE}, so that it is "
            "stored nowhere. A URL may hold no key, user name, password or query."
        )


def _checked(given: object) -> str:
    refuse_key_in(url := str(given))
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not re.fullmatch(r"[!-~]+", url):
        # What was given is not shown, as it may be a key that was pasted in the wrong place.
        raise ConfigError("An endpoint must be a URL such as http://localhost:11434/v1.")
    return url.rstrip("/")


def _own_variable(url: str) -> str:
    return f"{KEY_VARIABLE}_{re.sub(r'[^0-9A-Z]', '_', urlsplit(url).netloc.upper())}"
