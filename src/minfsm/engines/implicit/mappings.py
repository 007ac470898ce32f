"""The function F of Definition 11: every valid mapping of nodes to `size` states, as a diagram.

A transition is *covered* if, in every mapping left, an earlier one has the same source state
and input and an output that says as much. Its constraints on later transitions then follow from
the earlier ones', so R keeps only the others: it stays near the size of the machine.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from heapq import heappop, heappush
from math import factorial
from threading import Event
from typing import NamedTuple

from minfsm.analysis.rising import Specification
from minfsm.core.alphabet import CLASH
from minfsm.core.tree import NONE, ROOT, PrefixTree
from minfsm.engines.implicit.diagrams import Diagrams, Function, Variable
from minfsm.engines.implicit.settings import Settings

# Variables for further nodes are made only when simulation finds that they are needed.
_MOST_ORDERED_NODES = 1024
_LARGEST_CACHE = 2**20


class Transition(NamedTuple):
    node: int
    """The tree node that it leads to, which gives its input and output."""
    source: Variable
    target: Variable


def children(tree: PrefixTree, node: int) -> Iterator[int]:
    child = int(tree.first_child[node])
    while child != NONE:
        yield child
        child = int(tree.next_sibling[child])


class Mappings:
    def __init__(
        self, specification: Specification, size: int, settings: Settings, cancelled: Event
    ) -> None:
        self.tree, part, self._graph, clique = specification
        self._settings = settings
        self._clique = [int(member) for member in clique] if settings.clique else []
        self.graph_node = {int(node): index for index, node in enumerate(part.nodes)}
        cache_entries = min(_LARGEST_CACHE, size * self.tree.size * 64)
        self.diagrams = diagrams = Diagrams(size, settings.memory_mb, cache_entries, cancelled)
        self.simulations = 0

        starts = dict.fromkeys([ROOT, *(int(part.nodes[member]) for member in self._clique)])
        self.order = self._processing_order(starts if settings.constrained_first else [ROOT])
        nodes = list(dict.fromkeys([*starts, *self.order]))
        if settings.degree_order:
            nodes.sort(key=lambda node: -self._graph.degree(self.graph_node[node]))
        # The simulation's v and w.
        self.present = diagrams.free_variable()
        self.following = diagrams.free_variable()
        self._x = {node: diagrams.variable(self.allowed(node)) for node in nodes}

        self.valid = diagrams.is_allowed(self._x[ROOT])
        # The nodes whose variables the function speaks of.
        self.placed = {node: self._x[node] for node in starts}
        self.processed: set[int] = set()
        # R, by input.
        self._uncovered: dict[int, list[Transition]] = defaultdict(list)

    def _variable(self, node: int) -> Variable:
        if node not in self._x:
            self._x[node] = self.diagrams.variable(self.allowed(node))
        return self._x[node]

    def allowed(self, node: int) -> int:
        """ComputeAllowed (Figure 3.9), for one node: its states as a bit set."""
        allowed = self.diagrams.every_value
        index = self.graph_node.get(node)
        if index is not None:
            for state, member in enumerate(self._clique):
                if member == index:
                    return 1 << state
                if self._graph.incompatible(member, index):
                    allowed &= ~(1 << state)
        return allowed

    def place(self, node: int, running: Function) -> None:
        """Give its variable to a node at which the simulation stands, and let F speak of it."""
        diagrams = self.diagrams
        variable = self.placed[node] = self._variable(node)
        self.valid = diagrams.conjoin(
            diagrams.rename(self.present, variable, running),
            [diagrams.is_allowed(variable), *self._separations(node, variable)],
        )

    def process(self, node: int) -> bool:
        """The body of the main loop (Figure 3.11). True if the transition was covered."""
        transition = Transition(node, self.placed[self.tree.parent[node]], self._variable(node))
        self.valid = self.diagrams.conjoin(self.valid, self.constraints(transition, True))
        covered = self.is_covered(transition, self.valid)
        self.placed[node] = transition.target
        self.processed.add(node)
        if not covered:
            self._uncovered[self.tree.input[node]].append(transition)
        return covered

    def constraints(self, transition: Transition, look_ahead: bool) -> Iterator[Function]:
        """What the transition must meet, given those processed.

        To look ahead is to add the incompatibilities, which only later transitions would imply.
        """
        node, source, target = transition
        tree, equal = self.tree, self.diagrams.equal
        yield self.diagrams.is_allowed(target)
        for earlier in self._uncovered[tree.input[node]]:
            if look_ahead and self._apart(tree.parent[node], tree.parent[earlier.node]):
                continue
            if self._clash(node, earlier.node):
                yield ~equal(source, earlier.source)  # equation 3.3
            else:
                yield equal(source, earlier.source).imp(equal(target, earlier.target))  # 3.6
        if not tree.mealy:
            for other in (ROOT, *(t.node for row in self._uncovered.values() for t in row)):
                if self._clash(node, other):
                    yield ~equal(target, self.placed[other])  # 3.4
        if look_ahead:
            yield from self._separations(node, target)

    def _separations(self, node: int, variable: Variable) -> Iterator[Function]:
        """Equation 3.7, between a node and those placed."""
        for other, placed in self.placed.items():
            if variable.allowed & placed.allowed and self._apart(node, other):
                yield ~self.diagrams.equal(variable, placed)

    def is_covered(self, transition: Transition, mappings: Function) -> bool:
        elsewhere = (
            ~self.diagrams.equal(transition.source, earlier.source)
            for earlier in self._uncovered[self.tree.input[transition.node]]
            if self._join(earlier.node, transition.node) == int(self.tree.output[earlier.node])
        )
        return not self.diagrams.conjoin(mappings, elsewhere).satisfiable()

    def count_groupings(self) -> int:
        """The mappings up to a renaming of the states, if each uses them all."""
        unassigned = self.diagrams.every_value.bit_count() - len(self._clique)
        return self.diagrams.count(self.valid, self.placed.values()) // factorial(unassigned)

    def pick(self) -> list[int]:
        """One valid mapping, once every transition is processed or known to be covered."""
        tree, value = self.tree, self.diagrams.pick(self.valid)
        successor = {
            (value(transition.source), symbol): value(transition.target)
            for symbol, row in self._uncovered.items()
            for transition in row
        }
        state_of = [value(self.placed[ROOT])]
        for parent, symbol in zip(tree.parent, tree.input, strict=True):
            if parent != NONE:
                state_of.append(successor[state_of[parent], symbol])
        return state_of

    def _processing_order(self, starts: Collection[int]) -> list[int]:
        """Outwards from the starts: breadth-first, but with the fewest allowed states first."""
        tree = self.tree
        order: list[int] = []
        waiting: list[tuple[int, int, int]] = []

        def expand(source: int) -> None:
            from_states = self.allowed(source).bit_count()
            for child in children(tree, source):
                if child in self.graph_node:
                    ways = from_states * self.allowed(child).bit_count()
                    heappush(
                        waiting,
                        (ways if self._settings.constrained_first else 0, len(order), child),
                    )

        for start in starts:
            expand(start)
        while waiting and len(order) < _MOST_ORDERED_NODES:
            order.append(heappop(waiting)[-1])
            if order[-1] not in starts:
                expand(order[-1])
        return order

    def _clash(self, node: int, other: int) -> bool:
        return self._join(node, other) == CLASH

    def _join(self, node: int, other: int) -> int:
        return self.tree.outputs.join(int(self.tree.output[node]), int(self.tree.output[other]))

    def _apart(self, node: int, other: int) -> bool:
        first, second = self.graph_node.get(node), self.graph_node.get(other)
        if not self._settings.incompatibility or first is None or second is None:
            return False
        return self._graph.incompatible(first, second)
