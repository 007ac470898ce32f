"""From classes of states to the machine that they make."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

from minfsm.analysis.cubes import ANYTHING, Cube, CubeMap, are_disjoint, intersect, merged_by_label
from minfsm.analysis.encoding import Table
from minfsm.core.machine import Machine, Transition

# A joint output, and the set of classes that hold every successor: none if outputs clash.
_Move = tuple[Cube, int]


def members(states: int) -> Iterator[int]:
    while states:
        lowest = states & -states
        yield lowest.bit_length() - 1
        states ^= lowest


def realise(table: Table, classes: list[int]) -> Machine | set[int]:
    """The machine of a closed cover, or else input vectors on which some class has no move."""
    every_class = (1 << len(classes)) - 1
    holders = [every_class * table.is_blank(state) for state in range(len(table.leaving))]
    for number, states in enumerate(classes):
        for state in members(states):
            holders[state] |= 1 << number

    state_outputs, transitions, open_vectors = [], [], set()
    for number, states in enumerate(classes):
        row: CubeMap[_Move] = CubeMap()
        for state in members(states):
            for index in table.leaving[state]:
                move = table.output[index], holders[table.target[index]]
                row.overlay(table.input[index], move, _join)
        entries = row.entries()
        open_vectors |= {cube[1] for cube, (_, targets) in entries if not targets}
        if open_vectors:
            continue
        moves = [(cube, (output, next(members(targets)))) for cube, (output, targets) in entries]
        for cube, (output, target) in merged_by_label(moves) if table.machine.has_cubes else moves:
            symbol = table.outputs.symbol(output) if output != ANYTHING else None
            transitions.append(Transition(number, table.inputs.symbol(cube), target, symbol))
        shown = reduce(intersect, (table.state_output[s] for s in members(states)), ANYTHING)
        state_outputs.append(table.outputs.output(shown))
    if open_vectors:
        return open_vectors
    built = Machine.build(table.machine.kind, state_outputs, transitions, next(members(holders[0])))
    return replace(table.machine, state_outputs=built.state_outputs, transitions=built.transitions)


def _join(first: _Move, second: _Move) -> _Move:
    if are_disjoint(first[0], second[0]):
        return ANYTHING, 0
    return intersect(first[0], second[0]), first[1] & second[1]
