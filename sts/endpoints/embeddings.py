"""Fetches the vectors of texts from an endpoint, and keeps each on disk."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from sts.arrays import Floats
from sts.endpoints.address import endpoint_of
from sts.endpoints.client import Session, send_all
from sts.errors import EndpointError
from sts.parallel.executor import chunked
from sts.settings import cache_dir
from sts.storage.blobs import BlobStore
from sts.storage.digests import json_sha256, text_key

_TEXTS_PER_REQUEST = 32
_STORED_TYPE = "<f4"
_ABOUT_LENGTH = re.compile(r"too (long|large)|context.(length|size|window)", re.IGNORECASE)


def embed(model: str, texts: Sequence[str]) -> Floats:
    """Return a served model's vector for each of one or more texts, none of which is empty."""
    endpoint = endpoint_of(model)
    name = f"vectors-{json_sha256([endpoint.url, model])[:24]}.sqlite"
    store = BlobStore(cache_dir() / "endpoints" / name)
    keys = {text: text_key(text) for text in texts}
    found = store.get(keys.values())

    def fetch(session: Session, batch: list[str]) -> None:
        vectors = _vectors_in(session, _post(session, batch, model), len(batch))
        fetched = {keys[text]: row.tobytes() for text, row in zip(batch, vectors, strict=True)}
        store.put(fetched)
        found.update(fetched)

    missing = [text for text, key in keys.items() if key not in found]
    send_all(endpoint, fetch, list(chunked(missing, _TEXTS_PER_REQUEST)), "Fetching vectors")
    if len(set(map(len, found.values()))) > 1:
        raise EndpointError(
            f"The endpoint {endpoint.url} has given vectors of different lengths for {model}. If "
            f"that name now stands for another model, delete the cached ones: {store.path}"
        )
    return np.stack([np.frombuffer(found[keys[text]], _STORED_TYPE) for text in texts])


def _post(session: Session, texts: list[str], model: str) -> dict[str, Any]:
    body = {"model": model, "input": texts, "encoding_format": "float"}
    try:
        return session.post("/embeddings", body)
    except EndpointError as error:
        if not _ABOUT_LENGTH.search(str(error)):
            raise
        longest = max(texts, key=len)
        raise EndpointError(
            f"{error}\nThe longest text sent has {len(longest):,} characters, and begins "
            f"{longest[:40]!r}. Raise the server's limit, or set the encoder's max_characters."
        ) from None


def _vectors_in(session: Session, answer: dict[str, Any], count: int) -> Floats:
    """Return the answer's vectors in the order of the texts, if each text has a usable one."""
    try:
        by_index = {each["index"]: each["embedding"] for each in answer["data"]}
        vectors = np.array([by_index[index] for index in range(count)], _STORED_TYPE)
    except (LookupError, TypeError, ValueError):
        raise session.nonsense(answer) from None
    if vectors.ndim != 2 or len(answer["data"]) != count:
        raise session.nonsense(answer)
    if not (np.isfinite(vectors).all() and vectors.any(axis=1).all()):
        raise session.error("gave a vector that is all zeros, or not finite.")
    return vectors
