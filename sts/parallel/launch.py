"""Gives one command an identity, which its jobs share in any process or machine."""

import os
import socket
import uuid
from typing import NamedTuple, Self

_VARIABLE = "STS_LAUNCH"


class Launch(NamedTuple):
    """Identifies one command by a random id, and by its host and process."""

    id: str
    host: str
    process: int

    @classmethod
    def begin(cls) -> Self:
        """Start a new launch. Processes started from here on inherit it."""
        os.environ[_VARIABLE] = f"{uuid.uuid4().hex[:8]} {socket.gethostname()} {os.getpid()}"
        return cls.current()

    @classmethod
    def current(cls) -> Self:
        """Return the launch that this process belongs to, and start one if there is none."""
        if _VARIABLE not in os.environ:
            return cls.begin()
        launch_id, host, process = os.environ[_VARIABLE].split(" ")
        return cls(launch_id, host, int(process))
