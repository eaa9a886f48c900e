"""Errors that a user can mend. The command line prints them without a traceback."""

import errno
import os
import re

_NUMPY_SHORT_WRITE = re.compile(r"requested and \d+ written|Not enough free space")


class StsError(Exception):
    """Base of every error whose message is meant for the user."""


class ConfigError(StsError, ValueError):
    """A setting that is unknown, out of range or at odds with another."""


class DataError(StsError, ValueError):
    """Input that cannot be read or used; the message names the file and line."""


class ResourceError(StsError):
    """A data file or lexical resource that cannot be had; the message says how to supply it."""


class DownloadError(ResourceError):
    """A resource or pretrained model is not in the cache, and could not be downloaded."""


class FormatError(StsError):
    """A stored model, run or study that is damaged, or was written by a newer release."""


class WriteError(StsError, OSError):
    """A place that is full or read-only. Takes an `OSError`'s number, reason and file name."""

    def __str__(self) -> str:
        return f"Cannot write {self.filename}: {self.strerror}."


def write_error(place: object, cause: OSError) -> WriteError:
    # Libraries word a reason in their own ways, some with the name of a temporary file in it.
    reason = os.strerror(cause.errno) if cause.errno else "The disk took only a part of it"
    return WriteError(cause.errno or errno.ENOSPC, reason, str(place))


def is_disk_fault(error: OSError) -> bool:
    """Whether a disk is full or read-only, which no reading can be to blame for."""
    if error.errno is None:
        return _NUMPY_SHORT_WRITE.search(str(error)) is not None
    return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)
