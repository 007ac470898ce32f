"""`minimize`: the smallest machine that does everything that a given machine specifies."""

from collections.abc import Callable, Generator
from contextlib import ExitStack, closing

from minfsm.analysis.clique import clique_in
from minfsm.analysis.cover.conflicts import Conflicts
from minfsm.analysis.cover.greedy import Grouping
from minfsm.analysis.cover.solver import MOST_CLAUSES, TooManyClausesError, find_cover
from minfsm.analysis.cubes import MOST_CUTS, TooManyCubesError, volume
from minfsm.analysis.encoding import Table
from minfsm.analysis.equivalence import compare
from minfsm.analysis.partition import merge_equivalent
from minfsm.analysis.task import Work
from minfsm.core.errors import EngineError
from minfsm.core.machine import Machine
from minfsm.core.options import Options, Progress
from minfsm.core.result import Result
from minfsm.strategy.clock import Clock

MOST_STATES = 20_000
# Most covers are as small as the clique, so the search from below starts alone.
_HEAD_START = 300_000


def minimize(
    machine: Machine,
    *,
    time_limit: float = Options.time_limit,
    progress: Callable[[Progress], None] | None = None,
) -> Result:
    """Find the smallest machine that agrees with this one wherever this one is specified.

    If time runs out, the result is the best so far, with the status "consistent".
    """
    clock = Clock(Options(time_limit=time_limit, progress=progress))
    search = _Search(merge_equivalent(machine))
    with clock.catching_interrupt():
        if not (search.finished or clock.run(search.run(), search) or search.finished):
            search.notes.append(clock.stop_note)
    comparison = compare(machine, search.smallest)
    if comparison.difference or comparison.only_first_knows or search.lower > search.upper:
        raise EngineError("the minimised machine contradicts the original or the lower bound")
    return Result(
        "minimal" if search.finished else "consistent",
        search.smallest,
        search.lower,
        seconds=round(clock.elapsed, 6),
        stats={"original_states": machine.states, "method": search.activity},
        notes=tuple(search.notes),
    )


def _is_complete(table: Table) -> bool:
    """Whether every state has a transition on every input, and every output is known in full."""
    machine, width = table.machine, table.inputs.width
    outputs = table.output if machine.kind == "mealy" else table.state_output
    if any(care != (1 << table.outputs.width) - 1 for care, _ in outputs):
        return False
    if machine.has_cubes:
        return sum(volume(cube, width) for cube in table.input) == machine.states << width
    return len(machine.transitions) == machine.states * len(machine.inputs)


class _Search:
    """The interval that holds the minimum, and the steps that narrow it."""

    def __init__(self, machine: Machine) -> None:
        """No two of the machine's states may be equivalent."""
        self.table = Table(machine)
        self.smallest = machine
        self.lower = machine.states if _is_complete(self.table) else 1
        self.activity = "partition refinement"
        self.notes: list[str] = []

    @property
    def upper(self) -> int:
        return self.smallest.states

    @property
    def finished(self) -> bool:
        return self.lower == self.upper

    def run(self) -> Work:
        if self.upper > MOST_STATES:
            self.notes.append(
                "Only equivalent states were merged: the limit for a machine with unspecified "
                f"behaviour is {MOST_STATES:,} states."
            )
            return
        try:
            yield from self._cover()
        except TooManyCubesError:
            self.notes.append(f"Stopped: a merged state needs more than {MOST_CUTS:,} cubes.")
        except TooManyClausesError:
            self.notes.append(f"Stopped: the proof needs more than {MOST_CLAUSES:,} clauses.")

    def _cover(self) -> Work:
        self.activity = "closed cover"
        graph = Conflicts(self.table)
        while graph.advance():
            yield 2000
        clique = [s for s in clique_in(graph.rows, graph.size) if not self.table.is_blank(s)]
        self.lower = max(1, len(clique))
        if self.finished:
            return
        conflicts = graph.as_sets()
        grouping = Grouping(self.table, conflicts)
        try:
            yield from grouping.merge_all(clique)
        finally:
            self.smallest = grouping.machine()
        if not self.finished:
            self.activity = "closed cover by SAT"
            yield from self._close_in(conflicts, clique)

    def _close_in(self, conflicts: list[int], clique: list[int]) -> Work:
        """Share the work between the smallest and the largest size still in doubt."""
        vectors: list[int] = []
        searches: dict[int, Generator[int, None, Machine | None]] = {}
        spent = [0, _HEAD_START]
        with ExitStack() as stack:
            while self.lower < self.upper:
                side = spent.index(min(spent))
                size = (self.lower, self.upper - 1)[side]
                if size not in searches:
                    search = find_cover(self.table, conflicts, clique, size, vectors)
                    searches[size] = stack.enter_context(closing(search))
                try:
                    work = next(searches[size])
                except StopIteration as end:
                    work = 0
                    if end.value is None:
                        self.lower = size + 1
                    else:
                        self.smallest = merge_equivalent(end.value)
                    for settled in searches.keys() - {self.lower, self.upper - 1}:
                        searches.pop(settled).close()
                spent[side] += work
                yield work
