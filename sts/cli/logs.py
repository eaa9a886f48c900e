"""Messages go to standard error, which leaves standard output to the results."""

import logging
import sys


class _CurrentStderr(logging.Handler):
    """Looks the stream up for each message, since a progress bar swaps it while it shows."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def log_to_stderr() -> None:
    logger = logging.getLogger("sts")
    if not any(isinstance(handler, _CurrentStderr) for handler in logger.handlers):
        logger.addHandler(_CurrentStderr())
        logger.setLevel(logging.INFO)
