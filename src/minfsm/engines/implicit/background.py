"""Running diagram operations beside the thread that watches the clock.

An operation can take seconds, cannot be interrupted, and recurses once per variable. oxidd
releases the GIL, so it gets a thread with a deep stack, which is left to end by itself. That must
be no daemon thread: oxidd crashes if it returns to an interpreter that is shutting down.
"""

import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future, wait
from typing import TypeVar, TypeVarTuple

_STACK_BYTES = 255 * 2**20
_PAUSE_MICROSECONDS = 10_000

Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")


def in_background(
    job: Callable[[*Arguments], T], *arguments: *Arguments
) -> Generator[int, None, T]:
    """Pause again and again until the job has returned or raised."""
    outcome: Future[T] = Future()

    def work() -> None:
        try:
            outcome.set_result(job(*arguments))
        except BaseException as error:
            outcome.set_exception(error)

    usual = threading.stack_size(_STACK_BYTES)
    try:
        threading.Thread(target=work, name="minfsm implicit").start()
    finally:
        threading.stack_size(usual)
    while not wait([outcome], _PAUSE_MICROSECONDS / 1e6).done:
        yield _PAUSE_MICROSECONDS
    return outcome.result()
