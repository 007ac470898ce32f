"""Merging the states that behave identically, by partition refinement in O(m log n) time.

Two states may cut the same set of inputs into different cubes, so sets are compared by weight.
A cube weighs the product of a random r for each bit fixed to 1 and 1 - r for each fixed to 0.
Weights of disjoint cubes add up, so equal sets weigh the same however they are cut, and unequal
ones do with a chance of at most `bits / 2**127` (Schwartz and Zippel). A plain symbol weighs a
random number.
"""

from dataclasses import replace
from typing import Final, final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i32, i64

from minfsm.core.machine import Machine, Transition

_PRIME: Final = 2**127 - 1


def merge_equivalent(machine: Machine) -> Machine:
    """The machine with one state per behaviour, which is its minimum if it is complete.

    Here "unknown" counts as an output of its own, so nothing is guessed.
    """
    weight_of = _weights(machine)
    incoming: list[list[tuple[int, int]]] = [[] for _ in range(machine.states)]
    weight_by_output: list[dict[str | None, int]] = [{} for _ in range(machine.states)]
    for source, symbol, target, output in machine.transitions:
        incoming[target].append((source, weight_of[symbol]))
        totals = weight_by_output[source]
        totals[output] = (totals.get(output, 0) + weight_of[symbol]) % _PRIME

    alike: dict[object, list[int]] = {}
    for state, totals in enumerate(weight_by_output):
        key = machine.state_outputs[state], frozenset(totals.items())
        alike.setdefault(key, []).append(state)
    partition = _Partition(machine.states)
    partition.split(0, list(alike.values()))
    while partition.splitters:
        partition.refine(partition.splitters.pop(), incoming)
    if len(partition.start) == machine.states:
        return machine

    block = [int(number) for number in partition.block]
    kept = [int(partition.states[start]) for start in partition.start]
    merged = Machine.build(
        machine.kind,
        [machine.state_outputs[state] for state in kept],
        [
            Transition(block[source], symbol, block[target], output)
            for source, symbol, target, output in machine.transitions
            if kept[block[source]] == source
        ],
        block[0],
    )
    return replace(machine, state_outputs=merged.state_outputs, transitions=merged.transitions)


def _weights(machine: Machine) -> dict[str, int]:
    source = Random(0)
    if not machine.has_cubes:
        return {symbol: _draw(source) for symbol in machine.inputs}
    factors = [_draw(source) for _ in range(max(map(len, machine.inputs)))]
    weights: dict[str, int] = {}
    for symbol in machine.inputs:
        weight = 1
        for index, bit in enumerate(symbol):
            if bit in "01":
                weight = weight * (factors[index] if bit == "1" else 1 - factors[index]) % _PRIME
        weights[symbol] = weight
    return weights


def _draw(source: Random) -> int:
    number = 0
    for _ in range(4):
        number = number << 32 | int(source.randrange(1 << 32))
    return number % _PRIME


@final
class _Partition:
    """Block `b` is `states[start[b] : end[b]]`."""

    def __init__(self, size: int) -> None:
        self.states = vec[i32](range(size))
        self.position = vec[i32](range(size))
        self.block = vec[i32]([0] * size)
        self.start = [0]
        self.end = [size]
        self.splitters: list[int] = []

    def refine(self, splitter: int, incoming: list[list[tuple[int, int]]]) -> None:
        """Part the states that enter the splitter on different sets of inputs."""
        weight_into: dict[int, int] = {}
        for at in range(self.start[splitter], self.end[splitter]):
            for source, weight in incoming[self.states[at]]:
                known = weight_into.get(source)
                weight_into[source] = weight if known is None else (known + weight) % _PRIME
        touched: dict[int, dict[int, list[int]]] = {}
        for source, weight in weight_into.items():
            block = int(self.block[source])
            if self.end[block] - self.start[block] > 1:
                touched.setdefault(block, {}).setdefault(weight, []).append(source)
        for block, groups in touched.items():
            self.split(block, list(groups.values()))

    def split(self, block: int, groups: list[list[int]]) -> None:
        """Cut a block into these groups and the rest.

        The largest part keeps the block's number, and only the others become splitters. So a
        state is in a new splitter only when its block has halved (Hopcroft).
        """
        parts: list[tuple[int, int]] = []
        free: i64 = self.start[block]
        for group in groups:
            parts.append((free, free + len(group)))
            for state in group:
                displaced = self.states[free]
                self.states[i64(self.position[state])] = displaced
                self.position[i64(displaced)] = self.position[state]
                self.states[free], self.position[state] = i32(state), i32(free)
                free += 1
        largest: tuple[int, int] = (free, self.end[block])
        for part in parts:
            if part[1] - part[0] > largest[1] - largest[0]:
                part, largest = largest, part
            if part[0] < part[1]:
                for at in range(part[0], part[1]):
                    self.block[i64(self.states[at])] = i32(len(self.start))
                self.splitters.append(len(self.start))
                self.start.append(part[0])
                self.end.append(part[1])
        self.start[block], self.end[block] = largest
