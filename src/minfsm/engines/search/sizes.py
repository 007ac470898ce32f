"""The search from one size to the next: its part of the tree, and how it opens."""

from collections.abc import Generator
from contextlib import closing
from typing import TYPE_CHECKING

from minfsm.analysis.clique import large_clique
from minfsm.analysis.incompatibility import Incompatibility
from minfsm.analysis.pool import Pool
from minfsm.analysis.sampling import Part
from minfsm.analysis.task import Task, Work
from minfsm.core.tree import PrefixTree
from minfsm.core.wording import counted
from minfsm.engines.search.backtracking import Backtracker
from minfsm.engines.search.case import whole_case
from minfsm.engines.search.openings import Openings
from minfsm.engines.search.sweep import SLICE, Sweep

if TYPE_CHECKING:
    from librt.vecs import vec
    from mypy_extensions import i32

# The bit sets are quadratic in the nodes, so larger trees are searched by a growing part.
_MOST_WHOLE_NODES = 8_192
_FIRST_PART_NODES = 2_048
_MOST_PART_NODES = 16_384
_MISFITS_PER_TRIAL = 8
_FIRST_REACH = 128
_REJECTIONS_PER_REACH = 32
_FIRST_BUDGET = 4_000


def run(task: Task, pool: Pool | None = None) -> Work:
    """Refute one size after another until there is a machine."""
    search = Search(task.tree, pool)
    size = len(search.clique)
    task.stats["clique"] = size
    task.refute(size - 1)
    yield search.setup_work
    while not task.finished:
        task.activity = f"searching {counted(size, 'state')}"
        with closing(search.mappings(size)) as events:
            for event in events:
                if not isinstance(event, int):
                    task.offer(event)
                    return
                yield event
                if task.lower > size:
                    break
        if task.lower > size:
            yield from search.take_in(task.witnesses)
        elif search.complete:
            task.refute(size)
        else:
            return
        size = task.lower


class Search:
    def __init__(self, tree: PrefixTree, pool: Pool | None = None) -> None:
        self.part = Part(tree, tree.size if tree.size <= _MOST_WHOLE_NODES else _FIRST_PART_NODES)
        self.complete = False
        """Whether the last call of `mappings` ran to its end with nothing left out."""
        self._pool = pool or Pool()
        self._reach = _FIRST_REACH
        self._prepare()

    def mappings(self, size: int, every: bool = False) -> Generator["vec[i32] | int", None, None]:
        """Amounts of work, and between them mappings of the whole tree on at most `size` states.

        There is at least one if any exists. With `every` there is one for each grouping of the
        nodes, and on a large tree some may come more than once.
        """
        while True:
            self.complete = True
            if size < len(self.clique):
                return
            if not (yield from self._sweep(size, every)):
                return

    def take_in(self, nodes: list[int]) -> Work:
        """Add nodes to the part, such as those that show a larger clique than it holds."""
        if self.part.grow(nodes, self._reach, _MOST_PART_NODES // 2, steps_after=0):
            self._prepare()
            yield self.setup_work

    def reach_further(self) -> bool:
        """From now on, take more of the steps before a misfit with it. False if at the most."""
        before, self._reach = self._reach, min(4 * self._reach, _MOST_PART_NODES // 8)
        return self._reach > before

    def refutation(self, size: int) -> Generator[int, None, "vec[i32] | None"]:
        """Work that ends with the splits that rule a size out, or None if a machine exists.

        Call it once `mappings(size)` has found nothing. Each split is three numbers, in
        depth-first order: its depth, the option of the split above that leads to it, and a node
        of the whole tree. An option that leads to no split fails at once.
        """
        seeds, tactic = self._openings.best.seeds, self._openings.best.tactic
        case = whole_case(size, self.clique if size < len(self.clique) else seeds, tactic)
        backtracker = Backtracker(self.graph, case, logging=True)
        while not backtracker.stopped:
            backtracker.advance(backtracker.work + SLICE)
            yield SLICE
        log = backtracker.log
        if self.part.tree is not self.part.whole:
            for at in range(2, len(log), 3):
                log[at] = self.part.nodes[int(log[at])]
        return None if backtracker.found else log

    def _prepare(self) -> None:
        self.graph = Incompatibility(self.part.tree)
        self.clique = [int(node) for node in large_clique(self.graph)]
        self.setup_work = int(self.graph.size * self.graph.words) // 40 + 100
        self._openings = Openings(self.graph, self.clique)

    def _sweep(self, size: int, every: bool) -> Generator["vec[i32] | int", None, bool]:
        """Returns True if it must begin again, on a larger part or from a better opening."""
        opening = self._openings.best
        case = whole_case(size, opening.seeds, opening.tactic, _FIRST_BUDGET)
        work = rejections = found = 0
        with closing(Sweep(self.graph, case, self._pool).events()) as events:
            for event in events:
                if isinstance(event, int):
                    work += event
                    if (yield from self._openings.spend(event)) and not found:
                        return True
                    continue
                opening.tactic = event.tactic
                if event.mapping is None:
                    continue
                found += 1
                trial = self.part.try_on_whole(event.mapping, _MISFITS_PER_TRIAL)
                if not trial.misfits:
                    yield trial.state_of
                else:
                    rejections += 1
                    if rejections % _REJECTIONS_PER_REACH == 0:
                        self.reach_further()
                yield int(self.part.whole.size) // 200
                if trial.misfits or every:
                    wanted = [*trial.misfits, *trial.guesses]
                    if self.part.grow(wanted, self._reach, _MOST_PART_NODES):
                        self._prepare()
                        yield self.setup_work
                        return True
                    self.complete &= not trial.guesses
        if not found:
            self._openings.refuted(size, opening, work)
        return False
