"""CaDiCaL, in slices of counted work.

This calls python-sat's extension module and not its `Solver` class. On the main thread that
class swaps in its own Ctrl-C handler, which jumps out of the solver and is never swapped back.
"""

from collections.abc import Generator, Iterator
from itertools import islice

import pysolvers  # type: ignore[import-not-found]

from minfsm.analysis.task import Work

Clause = list[int]

# Rare restarts and no simplifying measured best. "Lucky" guesses would be made in every slice.
_SETTINGS = {"inprocessing": 0, "stabilizeonly": 1, "lucky": 0}
_CLAUSES_PER_SLICE = 10_000
_WORK_PER_SLICE = 100_000
_CLAUSES_TO_DOUBLE_COST = 500_000
_FIRST_CONFLICTS = 8
_UNDECIDED, _SATISFIABLE = 0, 1
_LEAVE_SIGNALS_ALONE = 0


class Solver:
    def __init__(self, seed: int) -> None:
        self._cadical = pysolvers.cadical153_new()
        self._clauses = 0
        for name, value in {**_SETTINGS, "seed": seed % 2**30}.items():
            pysolvers.cadical153_set(self._cadical, name, value)

    def close(self) -> None:
        pysolvers.cadical153_del(self._cadical, None)

    def add(self, clauses: Iterator[Clause]) -> Work:
        add_clause, cadical = pysolvers.cadical153_add_cl, self._cadical
        while True:
            added = len([add_clause(cadical, c) for c in islice(clauses, _CLAUSES_PER_SLICE)])
            if not added:
                return
            self._clauses += added
            yield added // 3

    def solve(self) -> Generator[int, None, set[int] | None]:
        """The literals that hold in a model, or None if there is no model."""
        cadical = self._cadical
        conflicts, done = _FIRST_CONFLICTS, 0
        while True:
            pysolvers.cadical153_cbudget(cadical, conflicts)
            answer = pysolvers.cadical153_solve_lim(cadical, [], _LEAVE_SIGNALS_ALONE)
            work = self._work() - done + 1
            done += work
            yield work
            if answer == _SATISFIABLE:
                return set(pysolvers.cadical153_model(cadical) or ())
            if answer != _UNDECIDED:
                return None
            conflicts = min(2 * conflicts, conflicts * _WORK_PER_SLICE // work + 1)

    def _work(self) -> int:
        """All the work so far, weighted to come to about a microsecond a unit."""
        counts = pysolvers.cadical153_acc_stats(self._cadical)
        steps = int(counts["propagations"] // 10 + counts["conflicts"] * 10)
        # A large formula has longer watch lists, and they miss the cache.
        return steps + steps * self._clauses // _CLAUSES_TO_DOUBLE_COST
