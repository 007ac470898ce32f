"""Where the search starts and how it branches, chosen by racing on sizes that are cheap.

From a clique, the search can close in from many places at once, which suits data with an output
on every step. But clique nodes with little data behind them are an option for almost every class;
where outputs are sparse or lopsided it is far quicker to grow from the root along the busiest
nodes. Which holds is hard to foresee, and it carries over from one size to the next.
"""

import math
from dataclasses import dataclass

from minfsm.analysis.incompatibility import Incompatibility
from minfsm.analysis.task import Work
from minfsm.core.tree import ROOT
from minfsm.engines.search.backtracking import Backtracker
from minfsm.engines.search.case import Tactic, whole_case
from minfsm.engines.search.sweep import SLICE

_FEWEST_OPTIONS = Tactic()
_MOST_DATA = Tactic(tolerance=5, data_weight=0.8, red_parent_bonus=0.5)

# A size is raced if it took this much work, once the race is cheap beside the size to come.
_LEAST_RACED, _MOST_RACED = 400, 600_000
_ALWAYS_CHEAP, _CHEAP_BESIDE = 3_000, 12
# A rival is stopped at this multiple of the best work, and then counts as the second multiple.
_GIVE_UP, _LOST = 1.3, 2.5
# How much the latest race counts against the earlier ones.
_LATEST = 0.55


@dataclass
class Opening:
    seeds: list[int]
    tactic: Tactic
    lag: float = 0.0
    """The running mean of the logarithm of its work over the winner's."""


class Openings:
    def __init__(self, graph: Incompatibility, clique: list[int]) -> None:
        self._graph = graph
        self.best = Opening(clique, _FEWEST_OPTIONS)
        self._all = [self.best, Opening([ROOT], _MOST_DATA)]
        if len(clique) >= 6:
            self._all.append(Opening(clique[: 3 * len(clique) // 4], _FEWEST_OPTIONS))
            self._all.append(Opening(clique[: len(clique) // 2], _MOST_DATA))
        self._unraced: list[tuple[int, Opening, int]] = []
        self._last_work = self._next_work = 1

    def refuted(self, size: int, work: int) -> None:
        self._next_work, self._last_work = work * work // self._last_work, max(work, 1)
        if _LEAST_RACED <= work <= _MOST_RACED:
            self._unraced.append((size, self.best, work))

    def race(self) -> Work:
        limit = max(_ALWAYS_CHEAP, self._next_work // _CHEAP_BESIDE)
        affordable = [at for at, (_, _, work) in enumerate(self._unraced) if work <= limit]
        if not affordable:
            return
        size, runner, least = self._unraced[affordable[-1]]
        del self._unraced[: affordable[-1] + 1]
        self._all.sort(key=lambda opening: (opening is not runner, opening.lag))
        works: list[float] = [least]
        for rival in self._all[1:]:
            backtracker = Backtracker(self._graph, whole_case(size, rival.seeds, rival.tactic))
            while not backtracker.stopped and backtracker.work < _GIVE_UP * least:
                before = backtracker.work
                backtracker.advance(min(before + SLICE, int(_GIVE_UP * least) + 1))
                yield int(backtracker.work - before)
            outcome = backtracker.outcome()
            rival.tactic = outcome.tactic
            works.append(max(outcome.work, 1) if backtracker.stopped else _LOST * least)
            least = min(least, max(outcome.work, 1))
        for opening, work in zip(self._all, works, strict=True):
            opening.lag += _LATEST * (math.log(max(work, 1) / max(least, 1)) - opening.lag)
        self.best = min(self._all, key=lambda opening: opening.lag)
