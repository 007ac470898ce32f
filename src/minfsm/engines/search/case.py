"""A piece of the search for one size, as plain data that any process can take on."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple


class Split(NamedTuple):
    """A class, and the options `first` to `end - 1` that are still to be tried for it.

    Option i merges it with the i-th red class; the option after the last of those makes it red.
    """

    node: int
    first: int
    end: int


class Tactic(NamedTuple):
    """How to choose the class to split on. It affects the time and never the answer."""

    tolerance: int = 2
    """Classes with this many options more than the fewest are still considered."""
    data_weight: float = 0.4
    red_parent_bonus: float = 0.35
    blame: Sequence[float] = ()
    """For each node, its part in the dead ends met so far."""


class Case(NamedTuple):
    """Take option `first - 1` of every split but the last, then try all that is left of each."""

    size: int
    splits: tuple[Split, ...]
    tactic: Tactic
    budget: int


class Outcome(NamedTuple):
    work: int
    mapping: "array[int] | None"
    rest: tuple[Case, ...]
    """Between them, exactly the part of the case that was not searched."""
    tactic: Tactic
    """The case's, with what has been learnt."""


def whole_case(size: int, seeds: list[int], tactic: Tactic, budget: int = 0) -> Case:
    """All machines of a size. The seeds, which must be incompatible in pairs, start out red."""
    splits = [Split(node, index + 1, index + 1) for index, node in enumerate(seeds[:size])]
    splits[-1] = splits[-1]._replace(first=len(splits) - 1)
    return Case(size, tuple(splits), tactic, budget)
