"""Downloads a file, tries again after a passing fault, and waits when the server asks for it."""

import logging
import math
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryFile
from time import sleep
from typing import IO

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from sts.fetch.archives import Wanted, unpack
from sts.fetch.resource import SourceError
from sts.progress import progress
from sts.settings import cache_dir
from sts.storage.urls import failure_reason
from sts.version import __version__

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 30.0
PAUSES_SECONDS = (1, 4)
# These bound the waiting that a server may ask for before one file.
MOST_WAITS, LONGEST_WAIT_SECONDS = 10, 600
_BLOCK_BYTES = 1 << 16
_PASSING_REFUSALS = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
# Without compression, the stated length is that of the file, which progress is counted against.
_HEADERS = {"User-Agent": f"sts/{__version__}", "Accept-Encoding": "identity"}


class _RefusedError(SourceError):
    """The server answered with an error, and may have said how many seconds to wait."""

    def __init__(self, response: requests.Response) -> None:
        code = response.status_code
        self.wait = _retry_after(response)
        self.is_final = code < HTTPStatus.INTERNAL_SERVER_ERROR and code not in _PASSING_REFUSALS
        request = f" and asked to wait {self.wait:,} s" if self.wait else ""
        super().__init__(f"the server answered {code} {response.reason}{request}")


def download(url: str, wanted: Wanted, folder: Path) -> None:
    """Write the wanted members of the file at `url` into `folder`, verified."""
    pauses, waits = iter(PAUSES_SECONDS), 0
    while True:
        try:
            with TemporaryFile(dir=cache_dir()) as packed:
                _receive(url, packed)
                packed.seek(0)
                return unpack(packed, url, wanted, folder)
        except SourceError as error:
            pause: int | None
            if isinstance(error, _RefusedError) and error.wait:
                waits += 1
                is_bearable = waits <= MOST_WAITS and error.wait <= LONGEST_WAIT_SECONDS
                pause = error.wait if is_bearable else None
            elif isinstance(error, _RefusedError) and error.is_final:
                pause = None
            else:
                pause = next(pauses, None)
            if pause is None:
                raise SourceError(f"{url}: {error}") from error
            log.info("Trying %s again in %d s: %s.", url, pause, error)
            sleep(pause)


def _receive(url: str, output: IO[bytes]) -> None:
    try:
        with requests.get(url, headers=_HEADERS, stream=True, timeout=TIMEOUT_SECONDS) as response:
            if not response.ok:
                raise _RefusedError(response)
            name, size = url.rpartition("/")[2], response.raw.length_remaining
            with progress(f"Downloading {name}", size) as advance:
                for block in response.iter_content(_BLOCK_BYTES):
                    advance(output.write(block))
    except requests.exceptions.ChunkedEncodingError as error:
        raise SourceError(f"the download was cut short after {output.tell():,} bytes") from error
    except requests.RequestException as error:
        raise SourceError(failure_reason(error).rstrip(".")) from error


def _retry_after(response: requests.Response) -> int:
    """Return the seconds that the header Retry-After asks for, as a number or a date; else 0."""
    try:
        return math.ceil(Retry().parse_retry_after(response.headers.get("Retry-After", "0")))
    except InvalidHeader:
        return 0
