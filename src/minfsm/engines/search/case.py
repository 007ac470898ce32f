"""A piece of the search for one size, as plain data that any process can take on."""

from array import array
from typing import NamedTuple


class Split(NamedTuple):
    """A class, and the options `first` to `end - 1` that are still to be tried for it.

    Option i merges it with the i-th red class; the option after the last of those makes it red.
    """

    node: int
    first: int
    end: int


class Case(NamedTuple):
    """Take option `first - 1` of every split but the last, then try all that is left of each."""

    size: int
    splits: tuple[Split, ...]
    activity: "array[float]"
    budget: int


class Outcome(NamedTuple):
    work: int
    mapping: "array[int] | None"
    rest: tuple[Case, ...]
    """Between them, exactly the part of the case that was not searched."""
    activity: "array[float]"


def whole_case(size: int, seeds: list[int], activity: "array[float]", budget: int) -> Case:
    """All machines of a size. The seeds, which must be incompatible in pairs, start out red."""
    splits = [Split(node, index + 1, index + 1) for index, node in enumerate(seeds)]
    splits[-1] = splits[-1]._replace(first=len(seeds) - 1)
    return Case(size, tuple(splits), activity, budget)
