"""Sets up a command's streams: messages go to standard error, and a failed print is an error."""

import io
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sts.errors import write_error


class _CurrentStderr(logging.Handler):
    """Looks the stream up for each message, since a progress bar swaps it while it shows."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def log_to_stderr() -> None:
    """Show the messages that sts logs, from the level INFO up."""
    logger = logging.getLogger("sts")
    if not any(isinstance(handler, _CurrentStderr) for handler in logger.handlers):
        logger.addHandler(_CurrentStderr())
        logger.setLevel(logging.INFO)


class _Output(io.FileIO):
    """Fails once. Python flushes again at exit, and would complain with an exit code of its own."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        if self.failure:
            return len(data)
        try:
            return super().write(data)
        except OSError as error:
            reader_left = isinstance(error, BrokenPipeError)
            self.failure = error if reader_left else write_error("standard output", error)
        raise self.failure


@contextmanager
def checked_stdout() -> Iterator[None]:
    """Raise an error unless all that the block prints is written by its end."""
    stream = sys.stdout
    if isinstance(stream, io.TextIOWrapper):
        # A narrow encoding, as on Windows, spells out the characters that it lacks.
        stream.reconfigure(errors="backslashreplace")
    if stream is not sys.__stdout__ or not isinstance(stream, io.TextIOWrapper) or stream.isatty():
        yield
        return
    output = _Output(stream.fileno(), "w", closefd=False)
    sys.stdout = checked = io.TextIOWrapper(
        io.BufferedWriter(output),
        stream.encoding,
        stream.errors,
        line_buffering=stream.write_through,
    )
    try:
        yield
    finally:
        with suppress(OSError):
            checked.flush()
        # argparse and logging swallow it, so it is raised here, unless another error came first.
        if output.failure and isinstance(sys.exception(), SystemExit | None):
            raise output.failure
