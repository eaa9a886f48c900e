"""Lets a Dask cluster take the place of this machine's workers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from importlib.util import find_spec
from urllib.parse import urlsplit

from sts.errors import ConfigError
from sts.parallel.executor import Item, Result


@dataclass(frozen=True)
class Cluster:
    """Runs the work on the workers of the Dask scheduler at `address`."""

    address: str

    def __post_init__(self) -> None:
        if not _is_address(self.address):
            raise ConfigError(
                f"The cluster's address is {self.address!r}; it must be like tcp://HOST:8786."
            )
        if find_spec("distributed") is None:
            raise ConfigError("A cluster needs Dask: install sts with its extra `dask`.")

    def check(self) -> None:
        """Raise an error now if the cluster cannot take work."""
        from sts.parallel.dask_workers import connect

        with connect(self.address):
            pass

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        from sts.parallel.dask_workers import connect

        with connect(self.address) as connection:
            yield from connection.map(work, items)


# It is no argument of learners or models, so that no clone, saved model or fingerprint holds it.
_current: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Compute features, scores and phase one on a Dask cluster within the block.

    Args:
        address: The scheduler's address, such as `tcp://host:8786`. None changes nothing.

    Raises:
        ConfigError: If the address is malformed, or Dask is not installed.
    """
    token = _current.set(_current.get() if address is None else Cluster(address))
    try:
        yield
    finally:
        _current.reset(token)


def current_cluster() -> Cluster | None:
    """Return the cluster of the innermost `on_cluster` block, if there is one."""
    return _current.get()


def _is_address(address: object) -> bool:
    if not isinstance(address, str):
        return False
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        return parts.scheme in ("tcp", "tls") and bool(parts.hostname and parts.port)
    except ValueError:
        return False
