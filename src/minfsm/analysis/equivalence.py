"""Comparing two machines by a breadth-first walk over pairs of their states."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from minfsm.analysis.alignment import aligned
from minfsm.analysis.cubes import ANYTHING, Cube, are_disjoint, intersect, uncovered_point
from minfsm.analysis.encoding import Table
from minfsm.analysis.partition import merge_equivalent
from minfsm.core.errors import InputError
from minfsm.core.kinds import Output
from minfsm.core.machine import Machine

MOST_PAIRS = 5_000_000
# Where a machine is after an input that it has no transition for.
_LOST = -1

_Pair = tuple[int, int]


class Witness(NamedTuple):
    """A shortest input of its sort, and each machine's last output on it."""

    input: tuple[str, ...]
    first: Output
    second: Output


@dataclass(frozen=True)
class Comparison:
    difference: Witness | None
    """Both machines know the output, and disagree. If there is one, the walk ended at it."""
    only_first_knows: Witness | None = None
    only_second_knows: Witness | None = None
    notes: tuple[str, ...] = ()

    @property
    def verdict(self) -> Literal["equivalent", "different", "compatible"]:
        """ "compatible": they never disagree, but one knows an output that the other does not."""
        if self.difference:
            return "different"
        return "compatible" if self.only_first_knows or self.only_second_knows else "equivalent"

    @property
    def equivalent(self) -> bool:
        return self.verdict == "equivalent"

    def to_dict(self) -> dict[str, Any]:
        document: dict[str, Any] = {"verdict": self.verdict}
        for key in ("difference", "only_first_knows", "only_second_knows"):
            witness = getattr(self, key)
            document[key] = witness and {**witness._asdict(), "input": list(witness.input)}
        return {**document, "notes": list(self.notes)}


def diff(first: Machine, second: Machine) -> Comparison:
    """Find a shortest input on which the machines disagree, or on which just one knows."""
    # Without twin states, equivalent machines have only as many pairs as states.
    return compare(merge_equivalent(first), merge_equivalent(second))


def compare(first: Machine, second: Machine) -> Comparison:
    """`diff` on the machines just as they are, so that it can check a minimisation."""
    ours, theirs, notes = aligned(first, second)
    walk = _Walk(ours, theirs)
    walk.run()
    if walk.difference:
        return Comparison(walk.difference, notes=tuple(notes))
    return Comparison(None, walk.only_known[0], walk.only_known[1], tuple(notes))


class _Walk:
    def __init__(self, first: Table, second: Table) -> None:
        self.tables = first, second
        self.mealy = first.machine.kind == "mealy"
        self.queue: list[_Pair] = [(0, 0)]
        # The pair before each, and the input vector that led from it.
        self.reached_by: dict[_Pair, tuple[_Pair, int] | None] = {(0, 0): None}
        self.difference: Witness | None = None
        self.only_known: list[Witness | None] = [None, None]

    def run(self) -> None:
        first, second = self.tables
        self._observe(None, first.state_output[0], second.state_output[0])
        for pair in self.queue:
            if self.difference:
                return
            if len(self.queue) > MOST_PAIRS:
                raise InputError(f"the machines reach more than {MOST_PAIRS:,} pairs of states")
            if _LOST not in pair:
                for index in first.leaving[pair[0]]:
                    cube = first.input[index]
                    for other_cube, other in second.rows[pair[1]].meeting(cube):
                        self._step(pair, intersect(cube, other_cube)[1], index, other)
            for side in (0, 1):
                if pair[side] != _LOST and not self.only_known[side]:
                    self._step_alone(pair, side)

    def _step_alone(self, pair: _Pair, side: int) -> None:
        """Take one machine's transitions on inputs that the other has none for."""
        table, other, other_state = self.tables[side], self.tables[1 - side], pair[1 - side]
        for index in table.leaving[pair[side]]:
            cube = table.input[index]
            shared = [] if other_state == _LOST else other.rows[other_state].meeting(cube)
            if len(shared) == 1 and shared[0][0] == cube:
                continue
            vector = uncovered_point(cube, [hole for hole, _ in shared], table.inputs.width)
            if vector is not None:
                self._step(pair, vector, *((_LOST, index) if side else (index, _LOST)))

    def _step(self, pair: _Pair, vector: int, first_index: int, second_index: int) -> None:
        first_target, first_output = self._take(self.tables[0], first_index)
        second_target, second_output = self._take(self.tables[1], second_index)
        if first_output != second_output:
            self._observe((pair, vector), first_output, second_output)
        following = first_target, second_target
        if following not in self.reached_by:
            self.reached_by[following] = pair, vector
            self.queue.append(following)

    def _take(self, table: Table, index: int) -> tuple[int, Cube]:
        if index == _LOST:
            return _LOST, ANYTHING
        target = table.target[index]
        return target, table.output[index] if self.mealy else table.state_output[target]

    def _observe(self, move: tuple[_Pair, int] | None, first: Cube, second: Cube) -> None:
        if are_disjoint(first, second):
            self.difference = self.difference or self._witness(move, first, second)
        for side, extra in enumerate((first[0] & ~second[0], second[0] & ~first[0])):
            if extra and not self.only_known[side]:
                self.only_known[side] = self._witness(move, first, second)

    def _witness(self, move: tuple[_Pair, int] | None, first: Cube, second: Cube) -> Witness:
        inputs, outputs = self.tables[0].inputs, self.tables[0].outputs
        word = []
        while move:
            word.append(inputs.symbol(((1 << inputs.width) - 1, move[1])))
            move = self.reached_by[move[0]]
        return Witness(tuple(reversed(word)), outputs.output(first), outputs.output(second))
