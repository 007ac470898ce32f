"""Where the search starts and how it branches, chosen by racing on sizes that are cheap.

From a clique, the search can close in from many places at once, which suits data with an output
on every step. But clique nodes with little data behind them are an option for almost every class;
where outputs are sparse or lopsided it is far quicker to grow from the root along the busiest
nodes. Which holds is hard to foresee, and it carries over from one size to the next.
"""

import itertools
import math
from collections.abc import Generator
from dataclasses import dataclass, field

from minfsm.analysis.clique import large_clique
from minfsm.analysis.incompatibility import Incompatibility
from minfsm.analysis.task import Work
from minfsm.core.tree import ROOT
from minfsm.engines.search.backtracking import Backtracker
from minfsm.engines.search.case import Tactic, whole_case
from minfsm.engines.search.sweep import SLICE

_FEWEST_OPTIONS = Tactic()
_MOST_DATA = Tactic(tolerance=5, data_weight=0.8, red_parent_bonus=0.5)

# A race falls due each time the search's work has tripled, and may cost a sixth of that work.
# Races keep workers waiting, so there are none late on.
_FIRST_RACE, _LAST_RACE = 2_000, 8_000_000
_SMALL_BUDGET = 4_000
# A rival is stopped at this multiple of the best work, and then counts as the second multiple.
_GIVE_UP, _LOST = 1.3, 2.5
# How much the latest race counts against the earlier ones.
_LATEST = 0.6
# A size is begun again only for an opening that is this many times quicker.
_WORTH_RESTART = 2.5
_CLIQUE_STEPS_PER_WORK = 150


@dataclass
class Opening:
    seeds: list[int]
    tactic: Tactic
    lag: float = 0.0
    """The running mean of the logarithm of its work over the winner's."""
    work: dict[int, float] = field(default_factory=dict)
    """What it took to refute each size that it has tried."""


class Openings:
    def __init__(self, graph: Incompatibility, clique: list[int]) -> None:
        self._graph = graph
        self.best = Opening(clique, _FEWEST_OPTIONS)
        self._all = [self.best, Opening([ROOT], _MOST_DATA)]
        if len(clique) >= 6:
            self._all.append(Opening(clique[: 3 * len(clique) // 4], _FEWEST_OPTIONS))
            self._all.append(Opening(clique[: len(clique) // 2], _MOST_DATA))
        self._least_work: dict[int, float] = {}
        self._spent = 0
        self._next_race = _FIRST_RACE
        self._variants = itertools.count()

    def refuted(self, size: int, opening: Opening, work: int) -> None:
        opening.work[size] = self._least_work[size] = max(work, 1)

    def spend(self, work: int) -> Generator[int, None, bool]:
        """Count the search's work, and race if it is time. True if the size should restart."""
        yield work
        self._spent += work
        if not self._next_race <= self._spent <= _LAST_RACE:
            return False
        self._next_race = 3 * self._spent
        budget = max(self._spent // 6, min(self._spent, _SMALL_BUDGET))
        size = max((s for s, work in self._least_work.items() if 3 * work <= budget), default=0)
        if not size:
            return False
        if budget > _SMALL_BUDGET:
            yield from self._add_clique(budget // 4)
        before = self.best
        self._all.sort(key=lambda opening: (opening is not before, opening.lag))
        for opening in self._all:
            if size not in opening.work and budget > 0:
                for done in self._try(opening, size):
                    budget -= done
                    yield done
        raced = [opening for opening in self._all if size in opening.work]
        for opening in raced:
            latest = math.log(opening.work[size] / self._least_work[size])
            opening.lag += _LATEST * (latest - opening.lag)
        self.best = min(raced, key=lambda opening: opening.lag)
        return before.work[size] >= _WORTH_RESTART * self.best.work[size]

    def _try(self, opening: Opening, size: int) -> Work:
        least = self._least_work[size]
        limit = int(_GIVE_UP * least) + 1
        backtracker = Backtracker(self._graph, whole_case(size, opening.seeds, opening.tactic))
        while not backtracker.stopped and backtracker.work < limit:
            before = backtracker.work
            backtracker.advance(min(before + SLICE, limit))
            yield int(backtracker.work - before)
        outcome = backtracker.outcome()
        opening.tactic = outcome.tactic
        opening.work[size] = max(outcome.work, 1) if backtracker.stopped else _LOST * least
        self._least_work[size] = min(least, opening.work[size])

    def _add_clique(self, work: int) -> Work:
        """One more node in the clique can be worth a whole size."""
        steps = min(work, 100_000) * _CLIQUE_STEPS_PER_WORK
        seeds = [int(node) for node in large_clique(self._graph, steps, next(self._variants))]
        if all(set(seeds) != set(opening.seeds) for opening in self._all):
            self._all.insert(
                0, Opening(seeds, _FEWEST_OPTIONS._replace(blame=self.best.tactic.blame))
            )
        yield steps // _CLIQUE_STEPS_PER_WORK
