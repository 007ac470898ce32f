"""The exact engine that asks a SAT solver, size by size, for a colouring of the tree."""

from collections.abc import Generator
from contextlib import closing
from typing import TYPE_CHECKING

from minfsm.analysis.clique import large_clique
from minfsm.analysis.incompatibility import Incompatibility
from minfsm.analysis.sampling import Part
from minfsm.analysis.task import Task, Work
from minfsm.core.errors import EngineError
from minfsm.core.tree import PrefixTree
from minfsm.core.wording import counted
from minfsm.engines.sat.colouring import Colouring
from minfsm.engines.sat.solver import Solver

if TYPE_CHECKING:
    from librt.vecs import vec
    from mypy_extensions import i32

Decision = Generator[int, None, "vec[i32] | None"]

_FIRST_NODES = 1000
# How many steps before a misfit come with it. This doubles whenever it adds nothing.
_FIRST_REACH = 32
_NODES_PER_MISFIT = 20
# Past these, one step (the graph, or the solver tidying its clauses) takes most of a second.
_MOST_NODES = 20_000
_MOST_CLAUSES = 2_500_000
_CLIQUE_BUDGET_PER_NODE = 1000
_SURVEY_WORK_PER_NODE = 5


def run(task: Task) -> Work:
    growing = GrowingEncoding(task.tree)
    task.refute(len(growing.clique) - 1)
    while not task.finished:
        size = task.lower
        task.activity = f"solving for {counted(size, 'state')}"
        try:
            with closing(_settle(task, growing, size)) as attempt:
                for work in attempt:
                    yield work
                    if task.lower > size:  # Another engine got there first.
                        break
        except MemoryError:
            task.notes.append(
                f"The SAT formula for {counted(size, 'state')} would take too much memory."
            )
            return


def _settle(task: Task, growing: "GrowingEncoding", size: int) -> Work:
    state_of = yield from growing.decide(size, task.options.seed)
    if state_of is None:
        task.refute(max(size, len(growing.clique) - 1))
    else:
        task.offer(state_of)


class GrowingEncoding:
    """The part of the tree that is encoded. It grows by what each candidate gets wrong."""

    def __init__(self, tree: PrefixTree) -> None:
        self.part = Part(tree, _FIRST_NODES)
        self.reach = _FIRST_REACH
        self._survey()

    def decide(self, size: int, seed: int) -> Decision:
        """A mapping of the tree onto at most `size` states, or None if there is none.

        Raises MemoryError instead of building too large a formula.
        """
        part = self.part
        while True:
            yield self.graph.size * _SURVEY_WORK_PER_NODE
            if len(self.clique) > size:
                return None
            colours = yield from _solve(self.graph, self.clique, size, seed)
            if colours is None:
                return None
            trial = part.try_on_whole(colours, part.tree.size // _NODES_PER_MISFIT + 1)
            if not len(trial.misfits):
                return trial.state_of
            self._grow(trial.misfits)

    def _grow(self, misfits: "vec[i32]") -> None:
        while not self.part.grow(misfits, self.reach):
            if self.reach > self.part.whole.size:
                raise EngineError("a candidate contradicts the nodes that it was built from")
            self.reach *= 2
        self._survey()

    def _survey(self) -> None:
        tree = self.part.tree
        if tree.size > _MOST_NODES:
            raise MemoryError(f"{tree.size} nodes are too many to encode")
        self.graph = Incompatibility(tree)
        self.clique = list(large_clique(self.graph, tree.size * _CLIQUE_BUDGET_PER_NODE))


def _solve(graph: Incompatibility, clique: list[int], size: int, seed: int) -> Decision:
    colouring = Colouring(graph, clique, min(size, graph.size), _MOST_CLAUSES)
    with closing(Solver(seed)) as solver:
        for family in colouring.families():
            yield from solver.add(family)
        model = yield from solver.solve()
    return None if model is None else colouring.states(model)
