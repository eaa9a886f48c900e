"""Real faults, each in a forked process, which starts with everything already imported."""

import ctypes
import multiprocessing
import os
import resource
import signal
import sys
from itertools import count

_FORK = multiprocessing.get_context("fork")
_SECONDS = 300
# Swapping two folders shows only as the look-up of the C function.
_CHANGES = {"os.mkdir", "os.rename", "os.remove", "os.rmdir", "fcntl.flock", "ctypes.dlsym"}


class Child:
    """Calls each function in turn: first those that set up a fault, then the work."""

    def __init__(self, *steps):
        self._outcome, sender = _FORK.Pipe(duplex=False)

        def run():
            try:
                outcome = [step() for step in steps][-1]
            except Exception as error:
                # Once Dask is imported, an error's causes are pickled too, and lxml's cannot be.
                error.__cause__ = error.__context__ = None
                outcome = error
            sender.send(outcome)
            os._exit(0)

        self.process = _FORK.Process(target=run, daemon=True)
        self.process.start()
        sender.close()

    def outcome(self):
        """What the work returned or raised, or the signal that killed it."""
        assert self._outcome.poll(_SECONDS), "the child hangs"
        try:
            return self._outcome.recv()
        except EOFError:
            self.process.join()
            return signal.Signals(-self.process.exitcode)
        finally:
            self.process.join()


def in_child(*steps):
    return Child(*steps).outcome()


def at_once(work, processes=4):
    barrier = _FORK.Barrier(processes)
    children = [Child(barrier.wait, work) for _ in range(processes)]
    return [child.outcome() for child in children]


def event():
    return _FORK.Event()


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def any_change(event, arguments):
    return event in _CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))


def before_change(number, act, is_change=any_change):
    """Acts just before the process changes the file system for the `number`th time."""
    changes = count()

    def hook(event, arguments):
        if is_change(event, arguments) and next(changes) == number:
            act()

    return lambda: sys.addaudithook(hook)


def full_at(size, fatal=False):
    """No file can grow beyond `size`. If `fatal`, the process dies in the middle of that write."""

    def limit():
        sys.dont_write_bytecode = True  # Python would keep a cut-off file, and fail on it for good.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if fatal else signal.SIG_IGN)

    return limit


def sizes():
    """From nothing, each about three times the last."""
    return ((3**power - 1) * 32 for power in count())


def kills(work, prepare, is_change=any_change):
    """Kills `work` before each change to the disk, and then amid its writes. Yields after each."""
    at_changes = (before_change(number, die, is_change) for number in count())
    in_writes = (full_at(size, fatal=True) for size in sizes())
    for faults, fatal in ((at_changes, signal.SIGKILL), (in_writes, signal.SIGXFSZ)):
        for number, fault in enumerate(faults):
            prepare()
            outcome = in_child(fault, work)
            if outcome is not fatal:
                assert number, "nothing was killed"
                assert not isinstance(outcome, Exception | signal.Signals), outcome
                break
            yield


def full_disks(work):
    """Runs `work` with more and more room until it succeeds. Yields each error."""
    for size in sizes():
        outcome = in_child(full_at(size), work)
        if not isinstance(outcome, Exception | signal.Signals):
            assert size, "nothing failed"
            return
        yield outcome


def obey_permissions():
    """Root gives up its capabilities. Another user might not be able to read this Python."""
    if os.geteuid() == 0:
        version_3_of_this_process = (ctypes.c_uint32 * 2)(0x20080522, 0)
        assert ctypes.CDLL(None).capset(version_3_of_this_process, (ctypes.c_uint32 * 6)()) == 0
