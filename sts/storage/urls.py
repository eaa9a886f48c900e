"""This module handles the URLs of databases and servers, which may hold passwords."""

import re
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from sts.errors import ConfigError

if TYPE_CHECKING:
    from sqlalchemy import URL

SECONDS_TO_CONNECT = 10

# Up to the line's last `@`, since a password may hold one.
_PASSWORDS = re.compile(r"(://[^:/\s]*:).+(?=@)|(\bpassword=)[^&\s]+")


def without_passwords(text: object) -> str:
    return _PASSWORDS.sub(r"\1\2***", str(text))


def has_password(text: str) -> bool:
    return _PASSWORDS.search(text) is not None


def database_url(text: str, setting: str) -> "URL":
    """Parse a URL for SQLAlchemy. PostgreSQL gets psycopg 3 and a time limit by default."""
    from sqlalchemy import make_url
    from sqlalchemy.exc import ArgumentError

    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise ConfigError(f"{setting} must be a URL, such as sqlite:///name.db.") from None
    if "@" in (url.host or ""):
        # The rest of the password would pass for a host's name, and be shown as one.
        raise ConfigError(f"{setting} holds a second @. In a password, write it as %40.")
    if url.drivername in ("postgresql", "postgres"):
        url = url.set(drivername="postgresql+psycopg")
    if url.drivername.startswith("postgresql+psycopg"):
        url = url.set(query={"connect_timeout": str(SECONDS_TO_CONNECT), **url.query})
    return url


def sqlite_url(path: Path) -> str:
    # Unquoted, a `?` or `%` in the path would silently open another file.
    return f"sqlite:///{quote(path.as_posix(), safe='/:')}"


def sqlite_path(url: "URL") -> Path | None:
    """Return the database's file, or None if it is not a file."""
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        return None
    return Path(url.database).resolve()


def failure_reason(error: BaseException) -> str:
    """Return one line on why a server or database could not be used, from the root error."""
    while inner := error.__cause__ or (None if error.__suppress_context__ else error.__context__):
        error = inner
    if isinstance(error, ImportError) and error.name == "psycopg":
        return "its driver is missing. Install sts with the extra `postgres`."
    return without_passwords(str(error).strip().partition("\n")[0] or type(error).__name__)
