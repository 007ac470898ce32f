"""Worker processes on this machine, for `--jobs`."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from minfsm.analysis.pool import Pool

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")

# Easy jobs end before this many seconds, and start no process.
_PATIENCE = 0.15
_MOST_RESTARTS = 3


class LocalPool(Pool):
    """`jobs - 1` workers, since the calling process works too."""

    def __init__(self, jobs: int | None, notes: list[str]) -> None:
        self._jobs = jobs
        self._notes = notes
        self._created = time.monotonic()
        self._executor: Any = None
        self._started: Future[None] | None = None
        self._restarts = 0
        self._shared: tuple[object, bytes] = (None, b"")

    @cached_property
    def _workers(self) -> int:
        if self._jobs == 1:
            return 0
        from loky import cpu_count

        return min(self._jobs or cpu_count(), 4 * int(cpu_count())) - 1

    def room(self) -> int:
        if self._started is None:
            waited = time.monotonic() - self._created > _PATIENCE
            if waited and self._restarts <= _MOST_RESTARTS and self._workers:
                self._start()
            return 0
        if not self._started.done():
            return 0
        self.result(self._started)
        return 2 * self._workers if self._executor else 0

    def submit(self, function: Callable[[Any, Any], T], shared: object, own: object) -> "Future[T]":
        if self._shared[0] is not shared:
            import pickle

            self._shared = shared, pickle.dumps(shared)
        return self._submit(_call, function, self._shared[1], own)

    def result(self, future: "Future[T]") -> T | None:
        if not future.done() or future.cancelled():
            return None
        if future.exception() is None:
            return future.result()
        if self._executor:
            self.close()
            self._restarts += 1
            if self._restarts == 1:
                self._notes.append("A worker process failed; its work was done again.")
        return None

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(wait=True, kill_workers=True)
        self._executor = self._started = None

    def _start(self) -> None:
        from loky import ProcessPoolExecutor

        try:
            self._executor = ProcessPoolExecutor(
                self._workers, initializer=_serve, initargs=(os.getpid(),)
            )
            with _interrupt_held_back():
                self._started = self._executor.submit(os.getpid)
        except (OSError, AssertionError, NotImplementedError):
            # No processes to be had, as in a daemon process or a sandbox without semaphores.
            self._executor, self._restarts = None, _MOST_RESTARTS + 1

    def _submit(self, *call: Any) -> "Future[Any]":
        from concurrent.futures import BrokenExecutor, Future

        future: Future[Any] = Future()
        try:
            if self._executor:
                future = self._executor.submit(*call)
            else:
                future.cancel()
        except BrokenExecutor as error:
            future.set_exception(error)
        return future


@contextmanager
def _interrupt_held_back() -> Iterator[None]:
    """A worker inherits this, so that Ctrl-C cannot reach it while Python is still starting."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    # Its first start would let the signal through again.
    resource_tracker.ensure_running()
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _call(function: Callable[[Any, Any], T], shared: bytes, own: object) -> T:
    return function(_unpacked(shared), own)


@lru_cache(maxsize=1)
def _unpacked(shared: bytes) -> Any:
    import pickle

    return pickle.loads(shared)
