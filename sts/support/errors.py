"""Errors that a user can mend. The command line prints them without a traceback."""


class StsError(Exception):
    """Base of every error whose message is meant for the user."""


class ConfigError(StsError, ValueError):
    """A setting that is unknown, out of range or at odds with another."""


class DataError(StsError, ValueError):
    """Input that cannot be read or used; the message names the file and line."""


class ResourceError(StsError):
    """A data file or lexical resource that cannot be had; the message says how to supply it."""


class FormatError(StsError):
    """A stored model, run or study that is damaged, or was written by a newer release."""
