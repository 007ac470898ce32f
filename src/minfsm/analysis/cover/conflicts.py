"""The pairs of states that some input sequence tells apart, found backwards from the outputs."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64, u64

from minfsm.analysis.bits import bit, lowest_bit
from minfsm.analysis.cubes import Cube, CubeMap, are_disjoint
from minfsm.analysis.encoding import Table

_NONE: Final = -1
_QUOTA: Final = 500_000


@final
class Conflicts:
    """Call `advance` until it says False. The time is in proportion to the pairs of transitions
    that share an input, and the memory is two bits per pair of states."""

    def __init__(self, table: Table) -> None:
        self.size: i64 = len(table.leaving)
        self.words: i64 = (self.size + 63) >> 6
        self.rows = vec[u64]([0] * (self.size * self.words))
        # The conflicts whose predecessors have not been marked yet, and the states with any.
        self.fresh = vec[u64]([0] * (self.size * self.words))
        self.is_waiting = vec[bool]([False] * self.size)
        self.waiting: list[int] = []
        self.sweep: list[int] = []
        # States from this one on have had their own outputs compared with all others'.
        self.compared: i64 = self.size
        self.work: i64 = 0

        self.state_output: list[Cube] = table.state_output
        self.output: list[Cube] = table.output
        self.source = vec[i32](table.source)
        self.leaving: list[list[int]] = table.leaving
        self.entering: list[list[int]] = [[] for _ in table.leaving]
        for index, target in enumerate(table.target):
            self.entering[target].append(index)
        self.cubes: list[Cube] = list(dict.fromkeys(table.input))
        numbers = {cube: number for number, cube in enumerate(self.cubes)}
        self.cube_of = vec[i32]([numbers[cube] for cube in table.input])
        self.numbered: CubeMap[int] = CubeMap()
        for cube, number in numbers.items():
            self.numbered.put(cube, number)
        self.overlaps: dict[int, vec[i32]] = {}
        # For each cube, a linked list of transitions on it: all that have an output, and
        # those that enter the states in hand.
        self.first_speaking = vec[i32]([_NONE] * len(self.cubes))
        self.next_speaking = vec[i32]([_NONE] * len(self.output))
        self.first_entering = self.first_speaking[:]
        self.next_entering = self.next_speaking[:]
        for index, output in enumerate(self.output):
            if output[0]:
                self.next_speaking[index] = self.first_speaking[i64(self.cube_of[index])]
                self.first_speaking[i64(self.cube_of[index])] = i32(index)

    def advance(self) -> bool:
        stop = self.work + _QUOTA
        while self.work < stop:
            if self.compared:
                self.compared -= 1
                self._compare_outputs(self.compared)
            elif self.sweep:
                self._mark_predecessors(self.sweep.pop())
            elif self.waiting:
                # States are numbered breadth-first, so most predecessors come later in a sweep.
                self.sweep, self.waiting = sorted(self.waiting), []
            else:
                return False
        return True

    def as_sets(self) -> list[int]:
        """For each state, the states that it conflicts with."""
        sets: list[int] = []
        for state in range(self.size):
            states = 0
            for word in range(self.words):
                states |= int(self.rows[state * self.words + word]) << int(64 * word)
            sets.append(states)
        return sets

    def _compare_outputs(self, state: i64) -> None:
        ours = self.state_output[state]
        if ours[0]:
            self.work += self.size
            for neighbour in range(self.size):
                if are_disjoint(ours, self.state_output[neighbour]):
                    self._mark(state, neighbour)
        for index in self.leaving[state]:
            ours = self.output[index]
            if ours[0]:
                for cube in self._overlapping(index):
                    other = i64(self.first_speaking[i64(cube)])
                    while other != _NONE:
                        self.work += 1
                        source = i64(self.source[other])
                        if not self._has(state, source) and are_disjoint(ours, self.output[other]):
                            self._mark(state, source)
                        other = i64(self.next_speaking[other])

    def _mark_predecessors(self, state: i64) -> None:
        self.is_waiting[state] = False
        first, following = self.first_entering, self.next_entering
        listed: list[int] = []
        for word in range(self.words):
            fresh = self.fresh[state * self.words + word]
            self.fresh[state * self.words + word] = 0
            while fresh:
                listed.extend(self.entering[word * 64 + lowest_bit(fresh)])
                fresh &= fresh - 1
        for index in listed:
            following[index] = first[i64(self.cube_of[index])]
            first[i64(self.cube_of[index])] = i32(index)
        for index in self.entering[state]:
            source = i64(self.source[index])
            for cube in self._overlapping(index):
                other = i64(first[i64(cube)])
                while other != _NONE:
                    self.work += 1
                    if not self._has(source, i64(self.source[other])):
                        self._mark(source, i64(self.source[other]))
                    other = i64(following[other])
        for index in listed:
            first[i64(self.cube_of[index])] = _NONE
        self.work += self.words + len(listed)

    def _has(self, state: i64, other: i64) -> bool:
        return self.rows[state * self.words + (other >> 6)] >> u64(other & 63) & 1 != 0

    def _mark(self, state: i64, other: i64) -> None:
        """One half of a new conflict. Every rule is symmetric, so the other half follows."""
        at = state * self.words + (other >> 6)
        self.rows[at] |= bit(other)
        self.fresh[at] |= bit(other)
        if not self.is_waiting[state]:
            self.is_waiting[state] = True
            self.waiting.append(state)

    def _overlapping(self, index: int) -> vec[i32]:
        """The cubes that share an input with a transition."""
        cube = int(self.cube_of[index])
        if cube not in self.overlaps:
            meeting = self.numbered.meeting(self.cubes[cube])
            self.overlaps[cube] = vec[i32]([number for _, number in meeting])
            self.work += 20 * len(self.numbered.groups)
        cubes = self.overlaps[cube]
        self.work += len(cubes)
        return cubes
