"""The time limit, Ctrl-C and progress: everything that depends on the wall clock."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Protocol

from minfsm.analysis.task import Work
from minfsm.core.options import Options, Progress

_PROGRESS_INTERVAL = 0.1


class Bounds(Protocol):
    """What the progress line shows."""

    @property
    def lower(self) -> int: ...
    @property
    def upper(self) -> int: ...
    @property
    def smallest(self) -> object: ...
    @property
    def activity(self) -> str: ...


class Clock:
    def __init__(self, options: Options) -> None:
        self.started = time.monotonic()
        self.deadline = self.started + options.time_limit
        self.interrupted = False
        self._progress = options.progress
        self._next_report = self.started + _PROGRESS_INTERVAL

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started

    @property
    def remaining(self) -> float:
        return 0.0 if self.interrupted else max(0.0, self.deadline - time.monotonic())

    @property
    def stop_note(self) -> str:
        return "Interrupted." if self.interrupted else "Stopped at the time limit (--time-limit)."

    def run(self, work: Work, task: Bounds) -> bool:
        """Drive the work while there is time. True if it came to its end."""
        with closing(work):
            for _ in work:
                now = time.monotonic()
                if self.interrupted or now >= self.deadline:
                    return False
                if self._progress and now >= self._next_report:
                    self._next_report = now + _PROGRESS_INTERVAL
                    states = task.upper if task.smallest else None
                    self._progress(Progress(self.elapsed, task.lower, states, task.activity))
        return True

    @contextmanager
    def sharing(self, share: float) -> Iterator[None]:
        """Allow only a share of the time left."""
        deadline, self.deadline = self.deadline, time.monotonic() + share * self.remaining
        try:
            yield
        finally:
            self.deadline = deadline

    @contextmanager
    def catching_interrupt(self) -> Iterator[None]:
        """Make the first Ctrl-C end the time, so that no engine stops half-way through a step."""
        ours_to_set = (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )
        if not ours_to_set:
            yield
            return
        signal.signal(signal.SIGINT, self._interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def _interrupt(self, *_: object) -> None:
        self.interrupted = True
        signal.signal(signal.SIGINT, signal.default_int_handler)
