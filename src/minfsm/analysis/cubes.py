"""Cubes: sets of bit vectors in which some bits are fixed and the rest are free.

A cube is `(care, value)`: the mask of the fixed bits, and their values. `value` is 0 wherever
`care` is. An input cube stands for every vector in it, and an output cube for any one of them.
"""

from collections.abc import Callable
from typing import Final, Generic, TypeVar, final

from mypy_extensions import i64

Cube = tuple[int, int]
Label = TypeVar("Label")

ANYTHING: Final[Cube] = (0, 0)
MOST_CUTS: Final = 50_000


class TooManyCubesError(Exception):
    """Making some cubes disjoint took more than MOST_CUTS further cubes."""


def parse_cube(text: str) -> Cube:
    """The cube written as 0, 1 and -, most significant bit first."""
    care = text.replace("0", "1").replace("-", "0")
    return int("0" + care, 2), int("0" + text.replace("-", "0"), 2)


def format_cube(cube: Cube, width: int) -> str:
    care, value = bin(cube[0] | 1 << width)[3:], bin(cube[1] | 1 << width)[3:]
    if "0" not in care:
        return value
    return "".join([value[at] if care[at] == "1" else "-" for at in range(width)])


def are_disjoint(first: Cube, second: Cube) -> bool:
    return (first[1] ^ second[1]) & first[0] & second[0] != 0


def intersect(first: Cube, second: Cube) -> Cube:
    """What two cubes that are not disjoint have in common."""
    return first[0] | second[0], first[1] | second[1]


def _subtract(cube: Cube, hole: Cube) -> list[Cube]:
    """Disjoint cubes for the part of a cube outside a hole that meets it."""
    care, value = cube
    pieces: list[Cube] = []
    free = hole[0] & ~care
    while free:
        bit = 1 << (free.bit_length() - 1)
        free ^= bit
        care |= bit
        pieces.append((care, value | (bit & ~hole[1])))
        value |= bit & hole[1]
    return pieces


def volume(cube: Cube, width: int) -> int:
    return 1 << (width - cube[0].bit_count())


def uncovered_point(cube: Cube, holes: list[Cube], width: int) -> int | None:
    """A vector of the cube that lies in none of the holes, which are disjoint.

    Comparing volumes shows which half has such a vector, so there is no search.
    """
    if _is_covered(cube, holes, width):
        return None
    for position in range(width):
        bit = 1 << position
        if not cube[0] & bit:
            cube = cube[0] | bit, cube[1]
            if _is_covered(cube, holes, width):
                cube = cube[0], cube[1] | bit
    return cube[1]


def _is_covered(cube: Cube, holes: list[Cube], width: int) -> bool:
    covered = 0
    for hole in holes:
        if not are_disjoint(cube, hole):
            covered += volume(intersect(cube, hole), width)
    return covered == volume(cube, width)


@final
class CubeMap(Generic[Label]):
    """Cubes with a label each, grouped by mask so that most questions are look-ups."""

    def __init__(self) -> None:
        self.groups: dict[int, dict[int, Label]] = {}
        # How many pieces `overlay` has cut cubes into.
        self.cuts = 0

    def put(self, cube: Cube, label: Label) -> None:
        group = self.groups.get(cube[0])
        if group is None:
            self.groups[cube[0]] = {cube[1]: label}
        else:
            group[cube[1]] = label

    def remove(self, cube: Cube) -> None:
        group = self.groups[cube[0]]
        del group[cube[1]]
        if not group:
            del self.groups[cube[0]]

    def meeting(self, cube: Cube) -> list[tuple[Cube, Label]]:
        """The entries that share a vector with the cube."""
        found: list[tuple[Cube, Label]] = []
        for care, group in self.groups.items():
            fixed, free = cube[1] & care, care & ~cube[0]
            free_bits: i64 = free.bit_count() if free else 0
            if free_bits < 32 and 1 << free_bits <= len(group):
                choice = free
                while True:
                    label = group.get(fixed | choice)
                    if label is not None:
                        found.append(((care, fixed | choice), label))
                    if not choice:
                        break
                    choice = (choice - 1) & free
            else:
                for value, label in group.items():
                    if value & cube[0] == fixed:
                        found.append(((care, value), label))
        return found

    def overlay(self, cube: Cube, label: Label, join: Callable[[Label, Label], Label]) -> None:
        """Add a cube and keep the entries disjoint. Where it meets one, the labels are joined."""
        meeting = self.meeting(cube)
        for old_cube, old_label in meeting:
            joined = join(old_label, label)
            if joined != old_label:
                self.remove(old_cube)
                self.put(intersect(old_cube, cube), joined)
                for piece in self._cut(old_cube, cube):
                    self.put(piece, old_label)
        # Each part of the new cube carries the old cubes that it has yet to be cleared of.
        parts = [(cube, [old_cube for old_cube, _ in meeting])]
        while parts:
            part, holes = parts.pop()
            if not holes:
                self.put(part, label)
                continue
            for piece in self._cut(part, holes[0]):
                parts.append((piece, [hole for hole in holes if not are_disjoint(piece, hole)]))

    def _cut(self, cube: Cube, hole: Cube) -> list[Cube]:
        pieces = _subtract(cube, hole)
        self.cuts += len(pieces)
        if self.cuts > MOST_CUTS:
            raise TooManyCubesError
        return pieces

    def entries(self) -> list[tuple[Cube, Label]]:
        return self.meeting(ANYTHING)


def merged_by_label(entries: list[tuple[Cube, Label]]) -> list[tuple[Cube, Label]]:
    """Disjoint cubes, with the adjacent ones that share a label merged."""
    by_label: dict[Label, list[Cube]] = {}
    for cube, label in entries:
        by_label.setdefault(label, []).append(cube)
    return [(cube, label) for label, cubes in by_label.items() for cube in _merge_adjacent(cubes)]


def _merge_adjacent(cubes: list[Cube]) -> list[Cube]:
    """The same set in fewer disjoint cubes: two that differ in one bit become one."""
    remaining = set(cubes)
    count = 0
    while 1 < len(remaining) != count:
        count = len(remaining)
        ones = 0
        for _, value in remaining:
            ones |= value
        while ones:
            bit = ones & -ones
            ones ^= bit
            for care, value in [cube for cube in remaining if cube[1] & bit]:
                if (care, value ^ bit) in remaining:
                    remaining.remove((care, value))
                    remaining.remove((care, value ^ bit))
                    remaining.add((care ^ bit, value ^ bit))
    return sorted(remaining)
