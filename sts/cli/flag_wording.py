"""The library's messages, reworded for commands that have flags and no config keys."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

from sts.support.errors import ResourceError, StsError

_CONFIG_KEY = re.compile(
    r" \(data\.\w+ in a run\)| or give the model's folder as the group's `model`"
)


@contextmanager
def speaking_of_flags() -> Iterator[None]:
    """The reader names a setting as a flag and as a run's key. Within the block, as a flag."""

    def reword(record: logging.LogRecord) -> bool:
        record.msg, record.args = _CONFIG_KEY.sub("", record.getMessage()), ()
        return True

    handlers = list(logging.getLogger("sts").handlers)
    for handler in handlers:
        handler.addFilter(reword)
    try:
        yield
    except StsError as error:
        message = _CONFIG_KEY.sub("", str(error))
        if isinstance(error, ResourceError) and "download" in message:
            message += " `--model basic` needs no download."
        error.args = (message,)
        raise
    finally:
        for handler in handlers:
            handler.removeFilter(reword)
