"""Machines and traces for experiments. The same arguments always give the same result."""

from minfsm.generate.random_machines import abbadingo_dfa, random_machine
from minfsm.generate.samples import labelled_words, random_walks, visited_part
from minfsm.generate.worlds import checkerboard, counter, rooms

__all__ = [
    "abbadingo_dfa",
    "checkerboard",
    "counter",
    "labelled_words",
    "random_machine",
    "random_walks",
    "rooms",
    "visited_part",
]
