"""Calls in another process, which can be stopped or can crash without harm to this one.

Pools built on multiprocessing, pebble's too, run the user's script again or fork its threads, cannot start inside
a Dask worker, and count compiling towards a timeout.
"""

import io
import math
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, NoReturn, TypeVar, cast

T = TypeVar("T")

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
_POLL_SECONDS = 0.1
_PR_SET_PDEATHSIG = 1
_pickling = threading.Lock()
#: In a worker, the pipe to its caller.
_replies: IO[bytes] | None = None


class CallError(Exception):
    """The function raised an error, or could not be loaded. The worker can still be used."""


class CrashError(Exception):
    """The process ended before it answered."""


class Worker:
    """A process that makes one call at a time, with `environment` added to this one's.

    What it prints goes to standard error, unless it is `quiet`. Stopping it also stops what it has started, unless
    it is `brief`: then it stays in this process's group, and ends with the thread that made it.
    """

    def __init__(self, environment: Mapping[str, str], *, quiet: bool = False, brief: bool = False) -> None:
        start = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _serve; _serve({brief})"
        self._process = subprocess.Popen(
            [sys.executable, "-c", start, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else None,
            env={**os.environ, **environment},
            start_new_session=not brief,
        )
        self._replies = _inbox(self._process.stdout, lambda: None)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(
        self,
        function: Callable[..., T],
        *arguments: Any,
        timeout: float | None = None,
        waiting: Callable[[], object] = lambda: None,
    ) -> T:
        """`function(*arguments)`; or `CallError`, `CrashError` or `TimeoutError`.

        `timeout` limits the time on a `Stopwatch(limited=True)` that the function runs. `waiting` is called ten
        times a second, and may raise to stop the process.
        """
        request = sys.path, pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
        kind, deadline = "clock", math.inf
        try:
            with suppress(OSError):
                _send(self._process.stdin, request)
            while kind == "clock":
                waiting()
                with suppress(queue.Empty):
                    kind, content = self._replies.get(timeout=_POLL_SECONDS) or self._crashed()
                    if time.monotonic() <= deadline:
                        held = kind != "clock" or content is None
                        deadline = math.inf if held else time.monotonic() + (timeout or math.inf) - content
                if time.monotonic() > deadline:
                    raise TimeoutError
        except BaseException:
            self.close()
            raise
        if kind == "raised":
            raise CallError(content)
        return cast(T, content)

    def close(self) -> None:
        if self._process.returncode is None:
            _kill_group(self._process.pid)
        self._process.kill()
        with suppress(OSError), self._process:
            pass

    def _crashed(self) -> NoReturn:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self.close()
        if (code := self._process.returncode) >= 0:
            raise CrashError(f"its process exited with status {code}")
        hint = ", as happens when memory runs out" if -code == signal.SIGKILL else ""
        raise CrashError(f"its process was ended by signal {-code} ({signal.strsignal(-code)}){hint}")


def pickled(value: Any, loose: Iterable[type], pickler: Any = None) -> bytes:
    """With the `loose` classes as code, since a worker may be unable to import a plugin that is not installed."""
    import cloudpickle

    with _pickling, ExitStack() as stack:
        names = {cls.__module__ for cls in loose} - cloudpickle.list_registry_pickle_by_value()
        for module in filter(None, map(sys.modules.get, names)):
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        (pickler or cloudpickle.Pickler)(file := io.BytesIO()).dump(value)
        return file.getvalue()


class Stopwatch:
    """Stands still while numba compiles or loads a kernel, which only a process's first run would pay for."""

    def __init__(self, *, limited: bool = False) -> None:
        self._caller = _replies if limited else None
        self.seconds = self._since = 0.0
        self._holds, self._compiling = 1, Counter[int]()
        self._lock = threading.Lock()

    @contextmanager
    def running(self) -> Iterator[None]:
        with ExitStack() as stack:
            if "numba" in sys.modules:
                from numba.core import event

                class Listener(event.Listener):  # type: ignore[misc]
                    on_start = staticmethod(lambda _: self._compiler_started())
                    on_end = staticmethod(lambda _: self._compiler_ended())

                stack.enter_context(event.install_listener("numba:compiler_lock", Listener()))
            self._release()
            stack.callback(self._hold)
            yield

    def _compiler_started(self) -> None:
        self._compiling[threading.get_ident()] += 1
        self._hold()

    def _compiler_ended(self) -> None:
        # Another thread may have been compiling since before the watch began.
        if self._compiling[thread := threading.get_ident()]:
            self._compiling[thread] -= 1
            self._release()

    def _hold(self) -> None:
        with self._lock:
            self._holds += 1
            if self._holds == 1:
                self.seconds += time.perf_counter() - self._since
                _send(self._caller, ("clock", None))

    def _release(self) -> None:
        with self._lock:
            self._holds -= 1
            if not self._holds:
                _send(self._caller, ("clock", self.seconds))
                self._since = time.perf_counter()


def _send(pipe: IO[bytes] | None, message: object) -> None:
    if pipe:
        pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
        pipe.flush()


def _kill_group(leader: int) -> None:
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def _serve(brief: bool) -> None:
    global _replies
    if brief and sys.platform == "linux":
        import ctypes

        # `_leave` cannot act while a library holds the GIL.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    # The pipes move aside, so that a function that prints or reads cannot garble them.
    requests, _replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inbox = _inbox(requests, _leave)
    while True:
        sys.path[:], request = inbox.get()
        try:
            function, arguments = pickle.loads(request)
            del request
            result = function(*arguments)
            sys.stdout.flush()
            _send(_replies, ("returned", result))
        except Exception as error:
            _send(_replies, ("raised", f"{type(error).__name__}: {error}"))


def _leave() -> NoReturn:
    """Once the caller's process is gone, end at once: even in the midst of a call."""
    _kill_group(os.getpid())
    os._exit(0)


def _inbox(pipe: Any, ended: Callable[[], object]) -> queue.SimpleQueue[Any]:
    """The messages from a pipe as they come, and None at its end."""

    def listen() -> None:
        with suppress(Exception):
            while True:
                inbox.put(pickle.load(pipe))
        ended()
        inbox.put(None)

    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=listen, daemon=True).start()
    return inbox
