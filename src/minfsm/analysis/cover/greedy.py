"""A first closed cover: each state joins the first class that it can, with all that follows."""

from __future__ import annotations

from collections.abc import Generator

from minfsm.analysis.cover.classes import realise
from minfsm.analysis.cubes import Cube, CubeMap
from minfsm.analysis.encoding import Table
from minfsm.core.machine import Machine


class Grouping:
    """Disjoint classes that form a closed cover whenever `merge_all` pauses."""

    def __init__(self, table: Table, conflicts: list[int]) -> None:
        self.table = table
        self.states = [state for state in range(len(conflicts)) if not table.is_blank(state)]
        self.leader = list(range(len(conflicts)))
        # For each leader: its class, the states that conflict with it, and a successor per cube.
        self.members = [1 << state for state in self.leader]
        self.conflicts = list(conflicts)
        self.successors: list[CubeMap[int]] = [CubeMap() for _ in conflicts]
        for source, cube, target in zip(table.source, table.input, table.target, strict=True):
            if not table.is_blank(target):
                self.successors[source].put(cube, target)
        self.work = 0

    def machine(self) -> Machine:
        classes = [self.members[state] for state in self.states if self.leader[state] == state]
        machine = realise(self.table, classes)
        assert isinstance(machine, Machine)
        return machine

    def merge_all(self, first: list[int]) -> Generator[int, None, None]:
        """The `first` states conflict in pairs, so each starts a class."""
        settled = list(first)
        for state in self.states:
            leaders = dict.fromkeys(map(self._find, settled))
            if self._find(state) in leaders:
                continue
            for leader in leaders:
                if self._merge(leader, state):
                    break
                if self.work > 1000:
                    yield self.work
                    self.work = 0
            else:
                settled.append(state)
            yield len(leaders)

    def _find(self, state: int) -> int:
        while self.leader[state] != state:
            state = self.leader[state]
        return state

    def _merge(self, first: int, second: int) -> bool:
        pending = [(first, second)]
        trail: list[tuple[int, int, int, list[Cube]]] = []
        while pending:
            self.work += 3
            kept, absorbed = map(self._find, pending.pop())
            if kept == absorbed:
                continue
            if self.conflicts[kept] & self.members[absorbed]:
                self._undo(trail)
                return False
            if self.members[kept].bit_count() < self.members[absorbed].bit_count():
                kept, absorbed = absorbed, kept
            row, added = self.successors[kept], []
            for cube, target in self.successors[absorbed].entries():
                meeting = dict(row.meeting(cube))
                pending += [(other, target) for other in meeting.values()]
                if cube not in meeting:
                    row.put(cube, target)
                    added.append(cube)
            trail.append((kept, absorbed, self.conflicts[kept], added))
            self.leader[absorbed] = kept
            self.members[kept] |= self.members[absorbed]
            self.conflicts[kept] |= self.conflicts[absorbed]
        return True

    def _undo(self, trail: list[tuple[int, int, int, list[Cube]]]) -> None:
        for kept, absorbed, conflicts, added in reversed(trail):
            self.leader[absorbed] = absorbed
            self.members[kept] ^= self.members[absorbed]
            self.conflicts[kept] = conflicts
            for cube in added:
                self.successors[kept].remove(cube)
