"""Searching every case of one size, here and on any workers that there are.

How a case ends depends on the case alone, and outcomes are reported in one fixed order,
generation by generation. Workers only compute them early, so their number changes nothing but
the time. A sweep ends only when every one of its cases has reported.
"""

from collections import deque
from collections.abc import Generator
from heapq import heappop, heappush
from typing import TYPE_CHECKING

from minfsm.analysis.incompatibility import Incompatibility
from minfsm.analysis.pool import Pool
from minfsm.engines.search.backtracking import Backtracker
from minfsm.engines.search.case import Case, Outcome

if TYPE_CHECKING:
    from concurrent.futures import Future

SLICE = 2_000
"""The work done between two pauses."""


def search_case(graph: Incompatibility, case: Case) -> Outcome:
    """What a worker runs."""
    backtracker = Backtracker(graph, case)
    backtracker.advance(backtracker.work + case.budget)
    return backtracker.outcome()


class _Entry:
    def __init__(self, case: Case, place: tuple[int, ...]) -> None:
        self.case = case
        self.place = place
        self.outcome: Outcome | None = None
        self.children: list[_Entry] = []

    def __lt__(self, other: "_Entry") -> bool:
        return (len(self.place), self.place) < (len(other.place), other.place)


class Sweep:
    def __init__(self, graph: Incompatibility, case: Case, pool: Pool) -> None:
        self._graph = graph
        self._pool = pool
        self._unreported = deque([_Entry(case, ())])
        self._waiting = list(self._unreported)
        self._away: dict[Future[Outcome], _Entry] = {}

    def events(self) -> Generator[Outcome | int, None, None]:
        """Each outcome, then its work in slices. A pause while an outcome is awaited is a 0."""
        try:
            while self._unreported:
                entry = self._unreported.popleft()
                while entry.outcome is None:
                    yield from self._make_progress()
                self._unreported.extend(entry.children)
                yield entry.outcome
                for done in range(0, entry.outcome.work, SLICE):
                    yield min(SLICE, entry.outcome.work - done)
                    self._exchange()
        finally:
            for future in self._away:
                future.cancel()

    def _make_progress(self) -> Generator[int, None, None]:
        if not self._waiting or (self._pool.remote and self._pool.room()):
            self._exchange()
            self._pool.wait(self._away)
            yield 0
            return
        entry = heappop(self._waiting)
        backtracker = Backtracker(self._graph, entry.case)
        limit = backtracker.work + entry.case.budget
        while True:
            backtracker.advance(min(backtracker.work + SLICE, limit))
            if backtracker.stopped or backtracker.work >= limit:
                break
            self._exchange()
            yield 0
        self._finish(entry, backtracker.outcome())

    def _exchange(self) -> None:
        """Take in what the workers have finished, and hand them more."""
        if not (self._away or self._waiting):
            return
        room = self._pool.room()
        for future in [future for future in self._away if future.done() or not room]:
            entry = self._away.pop(future)
            outcome = self._pool.result(future)
            if outcome is None:
                heappush(self._waiting, entry)
            else:
                self._finish(entry, outcome)
        while self._waiting and len(self._away) < room:
            entry = heappop(self._waiting)
            self._away[self._pool.submit(search_case, self._graph, entry.case)] = entry

    def _finish(self, entry: _Entry, outcome: Outcome) -> None:
        entry.outcome = outcome
        entry.children = [_Entry(case, (*entry.place, at)) for at, case in enumerate(outcome.rest)]
        for child in entry.children:
            heappush(self._waiting, child)
