"""Defines the errors that a user can mend. The command line prints them without a traceback."""

import errno
import os
import re

_NUMPY_SHORT_WRITE = re.compile(r"requested and \d+ written|Not enough free space")


class StsError(Exception):
    """Something is wrong that the user can mend. All other errors of sts derive from this one."""


class ConfigError(StsError, ValueError):
    """A setting is unknown, out of range or at odds with another."""


class DataError(StsError, ValueError):
    """Input cannot be read or used. The message names the place."""


class ResourceError(StsError):
    """A data file or lexical resource cannot be had. The message says how to supply it."""


class DownloadError(ResourceError):
    """A resource or pretrained model is not in the cache, and could not be downloaded."""


class EndpointError(ResourceError):
    """A served model's endpoint is not named, cannot be reached, or gave no usable answer."""


class FormatError(StsError):
    """A stored model, run or study is damaged, or was written by a newer release."""


class WriteError(StsError, OSError):
    """A place is full or read-only. The arguments are an `OSError`'s number, reason and file."""

    def __str__(self) -> str:
        return f"Cannot write {self.filename}: {self.strerror}."


def write_error(place: object, cause: OSError) -> WriteError:
    """Return the error that blames `place` for a failed write."""
    # Libraries word a reason in their own ways, some with the name of a temporary file in it.
    reason = os.strerror(cause.errno) if cause.errno else "The disk took only a part of it"
    return WriteError(cause.errno or errno.ENOSPC, reason, str(place))


def is_disk_fault(error: OSError) -> bool:
    """Return whether a disk is full or read-only, which no reading can be to blame for."""
    if error.errno is None:
        return _NUMPY_SHORT_WRITE.search(str(error)) is not None
    return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)
