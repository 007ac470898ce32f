"""Workers on a Dask cluster, for `--scheduler`.

Every exchange runs on the client's own event loop, so a cluster that stalls or vanishes never
blocks the search: what it had is taken back and done here.
"""

import asyncio
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar

from minfsm.analysis.pool import Pool
from minfsm.core.errors import InputError, require
from minfsm.core.version import VERSION

T = TypeVar("T")

_CONNECT_SECONDS = 3
_CENSUS_SECONDS = 0.5
# A scheduler that has not answered for this long is lost.
_SILENT_SECONDS = 10
# So many failed calls in a row mean that the workers cannot do the job at all.
_MOST_FAILURES = 50


class ClusterPool(Pool):
    remote = True

    def __init__(self, scheduler: Any, notes: list[str]) -> None:
        self._own_client = isinstance(scheduler, str)
        self._client = _connect(scheduler) if self._own_client else scheduler
        if getattr(self._client, "status", None) != "running":
            raise InputError("scheduler must be an address or a running Dask client")
        self._notes = notes
        self._threads = 0
        self._heard = time.monotonic()
        self._failures = 0
        self._given_up = False
        self._shared: tuple[object, Future[Any]] | None = None
        self._census = self._start(self._count_workers())

    def room(self) -> int:
        if self._client.status != "running" or time.monotonic() - self._heard > _SILENT_SECONDS:
            self._give_up("The Dask scheduler was lost")
        return 0 if self._given_up else 3 * self._threads

    def submit(self, function: Callable[[Any, Any], T], shared: object, own: object) -> Future[T]:
        if self._shared is None or self._shared[0] is not shared:
            self._shared = shared, self._start(self._scatter(shared))
        return self._start(self._call(function, self._shared[1], own))

    def result(self, future: Future[T]) -> T | None:
        if future.cancel() or future.exception() is not None:
            # The workers that held the data may be what was lost.
            self._shared = None
            self._failures += 1
            if self._failures > _MOST_FAILURES + self._threads and not future.cancelled():
                self._give_up(f"The Dask workers keep failing ({future.exception()!r})")
            return None
        self._failures = 0
        return future.result()

    def close(self) -> None:
        self._census.cancel()
        if self._own_client:
            with suppress(TimeoutError):
                self._client.close(timeout=0.25)

    def _give_up(self, reason: str) -> None:
        if not self._given_up:
            self._notes.append(f"{reason}, so the search went on without the cluster.")
        self._given_up = True

    def _start(self, coroutine: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(coroutine, self._client.loop.asyncio_loop)

    async def _count_workers(self) -> None:
        while True:
            self._threads = sum((await self._client.nthreads()).values())
            self._heard = time.monotonic()
            await asyncio.sleep(_CENSUS_SECONDS)

    async def _scatter(self, shared: object) -> Any:
        return await self._client.scatter(shared, broadcast=True, hash=False)

    async def _call(self, function: Callable[[Any, Any], T], data: Future[Any], own: object) -> T:
        shared = await asyncio.shield(asyncio.wrap_future(data))
        answer: T = await self._client.submit(_run, VERSION, function, shared, own, pure=False)
        return answer


def _connect(address: str) -> Any:
    require("distributed", "dask", "--scheduler")
    try:
        client = import_module("distributed").Client
        return client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None


def _run(version: str, function: Callable[[Any, Any], T], shared: object, own: object) -> T:
    """Another version might read a case differently, and so refute what it never searched."""
    if version != VERSION:
        raise RuntimeError(f"a worker has minfsm {VERSION}, not {version}")
    return function(shared, own)
