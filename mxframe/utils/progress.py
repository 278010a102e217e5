"""How far the running steps have come, told to whoever watches."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Progress(NamedTuple):
    """How far a task has come, as `mx.watch` reports it.

    Attributes
    ----------
    task : tuple of str
        The names of the running steps, outermost first. It is empty once all is done.
    done, total : int or None
        The units of work that are finished, and how many there are, where these are known.

    Examples
    --------
    >>> report = mx.Progress(("glouvain",), 3, 4)
    >>> f"{report.task[-1]}: {report.done / report.total:.0%}"
    'glouvain: 75%'
    """

    task: tuple[str, ...]
    done: int | None = None
    total: int | None = None


_watcher: ContextVar[Callable[[Progress], object] | None] = ContextVar("watcher", default=None)
_task: ContextVar[tuple[str, ...]] = ContextVar("task", default=())
#: In a worker thread, the event that is set once its caller has given up.
stopping: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


class AbandonedError(BaseException):
    """Unwinds a worker thread whose caller was interrupted or has failed."""


@contextmanager
def setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@contextmanager
def watch(callback: Callable[[Progress], object] | None) -> Iterator[None]:
    """Follow the progress of everything that runs inside the block, for instance to draw a progress bar.

    Parameters
    ----------
    callback : callable or None
        Called with each `Progress`, possibly from other threads. None silences the reports.

    Returns
    -------
    context manager
        For use in a `with` statement.

    Examples
    --------
    >>> reports = []
    >>> with mx.watch(reports.append):
    ...     network, truth = mx.generate("planted")
    >>> reports[0].task
    ('planted',)
    """
    with setting(_watcher, callback):
        yield


def progress(done: int | None = None, total: int | None = None, *, doing: str | None = None) -> None:
    """Report from inside a plugin how far it has come.

    Call it often in a long loop: it is also the point at which Ctrl-C stops a worker thread.

    Parameters
    ----------
    done, total : int, optional
        The units of work that are finished, and how many there are.
    doing : str, optional
        A word or two for the present stage.

    Examples
    --------
    >>> with mx.watch(print):
    ...     mx.progress(1, 4, doing="sweeps")
    Progress(task=('sweeps',), done=1, total=4)
    """
    if (stop := stopping.get()) is not None and stop.is_set():
        raise AbandonedError
    if (callback := _watcher.get()) is not None:
        callback(Progress(_task.get() + ((doing,) if doing else ()), done, total))


@contextmanager
def task(name: str) -> Iterator[None]:
    with setting(_task, (*_task.get(), name)):
        progress()
        yield
    progress()
