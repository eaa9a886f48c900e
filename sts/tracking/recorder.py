"""A process that logs and plots for a run.

Importing MLflow and Matplotlib takes as long as all the rest of a run on cached features. The
recorder does it on another core, and the run's own process never imports either.
"""

import gc
import os
import pickle
import signal
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, partial, wraps
from importlib import import_module
from multiprocessing import Pipe, Process
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeAlias, TypeVar

from sts.support.errors import StsError
from sts.support.imports import hidden

if TYPE_CHECKING:
    from sts.tracking.store import Store

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
AnyStore: TypeAlias = "Store | Recorder"

# Imported while no task waits, in steps, so that none waits long.
_PLOTTING_MODULES = (
    "numpy",
    "matplotlib",
    "matplotlib.text",
    "matplotlib.axes",
    "matplotlib.figure",
    "matplotlib.backends.backend_agg",
)
_SECONDS_BETWEEN_RELATED_TASKS = 0.02
_PIPE_CLOSED = (EOFError, OSError)  # The second if that happens in the middle of a message.


class Recorder:
    """Does its tasks in order, each in the caller's current folder and environment.

    It leaves Ctrl-C to the run, which needs it to record that, and ends when the run does, however
    that ends. Start it before any thread: it may be forked.
    """

    def __init__(self, set_up: Callable[[], None]) -> None:
        self._connection, theirs = Pipe()
        self._process = Process(target=_serve, args=(theirs, self._connection, set_up), daemon=True)
        self._process.start()
        theirs.close()
        # In a thread, so that an interrupt cannot come between a task and its answer.
        self._exchanges = ThreadPoolExecutor(1)

    def submit(self, task: Callable[[], Result]) -> Future[Result]:
        return self._exchanges.submit(self._exchange, (Path.cwd(), dict(os.environ), task))

    def submit_on_store(
        self,
        work: "Callable[Concatenate[Store, Arguments], Result]",
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Future[Result]:
        return self.submit(partial(_with_store, work, *args, **kwargs))

    def close(self) -> None:
        """Drops the tasks that nobody has waited for."""
        self._process.kill()
        self._exchanges.shutdown(cancel_futures=True)
        self._process.join()
        self._connection.close()

    def _exchange(self, request: object) -> Any:
        try:
            self._connection.send(request)
            result, error = self._connection.recv()
        except _PIPE_CLOSED as lost:
            raise StsError("The process that logs the run to MLflow has died.") from lost
        if error is not None:
            raise error
        return result


def on_any_store(
    work: "Callable[Concatenate[Store, Arguments], Result]",
) -> Callable[Concatenate[AnyStore, Arguments], Result]:
    """Let a function of a store take a recorder instead, and then run there on the real store.

    Its other arguments and its result are pickled, and its module is imported on both sides, so
    all of them should need neither MLflow nor the runner.
    """

    @wraps(work)
    def dispatch(store: AnyStore, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if isinstance(store, Recorder):
            return store.submit_on_store(dispatch, *args, **kwargs).result()
        return work(store, *args, **kwargs)

    return dispatch


def _with_store(work: Callable[..., Result], /, *args: object, **kwargs: object) -> Result:
    return work(_store(), *args, **kwargs)


@cache
def _store() -> "Store":
    from sts.tracking.store import open_store

    return open_store()


def _serve(connection: Connection, runs_end: Connection, set_up: Callable[[], None]) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    runs_end.close()  # This copy would keep the pipe open after the run is killed.
    gc.disable()  # It serves one run, and makes little garbage.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Idle threads would spin on the run's core.
    set_up()
    _import_mlflow()
    try:
        for module in _PLOTTING_MODULES:
            patience = 0.0
            while connection.poll(patience):
                connection.send(_outcome(*connection.recv()))
                patience = _SECONDS_BETWEEN_RELATED_TASKS
            import_module(module)
        while True:
            connection.send(_outcome(*connection.recv()))
    except _PIPE_CLOSED:
        return


def _import_mlflow() -> None:
    """Opens nothing: the run may yet turn out to be mistyped or untracked."""
    if os.environ.get("MLFLOW_TRACKING_URI"):
        # The user's store may come from a plugin, so nothing is hidden.
        import_module("sts.tracking.store")
        return
    # MLflow imports these if it can, but needs them only to work on tables and models.
    with hidden("numpy", "pandas", "pyarrow"):
        import_module("sts.tracking.store")
        import_module("mlflow.store.tracking.sqlalchemy_store")


def _outcome(
    folder: Path, environment: dict[str, str], task: Callable[[], object]
) -> tuple[object, Exception | None]:
    try:
        os.chdir(folder)
        os.environ.update(environment)
        return task(), None
    except Exception as error:
        return None, _portable(error)


def _portable(error: Exception) -> Exception:
    """A copy that survives pickling, with the traceback, which does not, as a note."""
    try:
        copy = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(f"{type(error).__name__}: {error}")
    copy.add_note("".join(["In the recorder's process:\n", *traceback.format_exception(error)]))
    return copy
