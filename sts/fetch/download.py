"""Downloads with time-outs and retries."""

import logging
import tempfile
import time
from collections.abc import Iterator, Mapping
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from sts.fetch.archives import unpack
from sts.fetch.resource import PinnedFile, SourceError
from sts.progress import progress
from sts.version import __version__

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 30.0
PAUSES_SECONDS = (1.0, 4.0)
_BLOCK_BYTES = 1 << 16
_PASSING_REFUSALS = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


class _RefusedError(SourceError):
    """The server's answer is final, so asking again is of no use."""


def download(url: str, wanted: Mapping[str | None, PinnedFile], folder: Path) -> None:
    """Write the `wanted` members of the file at `url` into `folder`, verified."""
    for pause in (*PAUSES_SECONDS, None):
        try:
            # Inside the folder, so that the sweep after a kill takes the download too.
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                packed = Path(scratch, url.rpartition("/")[2])
                with packed.open("wb") as output:
                    output.writelines(_blocks(url))
                unpack(packed, wanted, folder)
            return
        except SourceError as error:
            if pause is None or isinstance(error, _RefusedError):
                raise SourceError(f"{url}: {error}") from error
            log.info("Trying %s again: %s.", url, error)
            time.sleep(pause)


def _blocks(url: str) -> Iterator[bytes]:
    """The response's body. Being a generator keeps the network's errors apart from the disk's."""
    request = Request(url, headers={"User-Agent": f"sts/{__version__}"})
    try:
        with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            expected, received = response.length, 0
            with progress(f"Downloading {url.rpartition('/')[2]}", expected) as advance:
                while block := response.read(_BLOCK_BYTES):
                    received += len(block)
                    advance(len(block))
                    yield block
    except HTTPError as error:
        error.close()
        passing = error.code >= HTTPStatus.INTERNAL_SERVER_ERROR or error.code in _PASSING_REFUSALS
        kind = SourceError if passing else _RefusedError
        raise kind(f"the server answered {error.code} {error.reason}") from error
    except (OSError, HTTPException) as error:
        raise SourceError(str(getattr(error, "reason", error))) from error
    if expected is not None and received < expected:
        raise SourceError(f"the download was cut short at {received:,} of {expected:,} bytes")
