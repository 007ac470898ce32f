"""The function 𝓕 of Definition 11: every valid mapping of nodes to `size` states, as a diagram.

A transition is *covered* if, in every mapping left, an earlier one has the same source state
and input and an output that says as much. Its constraints on later transitions then follow from
the earlier ones', so R keeps only the others: it stays near the size of the machine.
"""

from collections import defaultdict
from collections.abc import Iterator
from threading import Event
from typing import NamedTuple

import mypy_extensions
from librt.vecs import vec

from minfsm.analysis.rising import Specification
from minfsm.core.alphabet import CLASH
from minfsm.core.tree import NONE, ROOT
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


class Mappings:
    def __init__(
        self, specification: Specification, size: int, settings: Settings, cancelled: Event
    ) -> None:
        self.tree, part, self._graph, clique = specification
        self._use_graph = settings.incompatibility
        self._clique = list(clique) if settings.clique else []
        self.preassigned = {part.nodes[index] for index in self._clique}
        self._graph_node = {node: index for index, node in enumerate(part.nodes)}
        cache_entries = min(_LARGEST_CACHE, size * self.tree.size * 64)
        self.diagrams = diagrams = Diagrams(size, settings.memory_mb, cache_entries, cancelled)

        self.order = [part.nodes[at] for at in part.tree.breadth_first()[:_MOST_ORDERED_NODES]]
        ordered = self.order
        if settings.degree_order:
            ordered = sorted(ordered, key=lambda node: -self._graph.degree(self._graph_node[node]))
        # v and w of the simulation.
        self.present = diagrams.free_variable()
        self.following = diagrams.free_variable()
        self._x = {node: diagrams.variable(self.allowed(node)) for node in ordered}

        # The nodes processed so far, with their variables; and R, by input.
        self.placed = {ROOT: self._x[ROOT]}
        self.processed: dict[int, list[Transition]] = defaultdict(list)
        self.valid = diagrams.is_allowed(self._x[ROOT])

    def variable(self, node: int) -> Variable:
        if node not in self._x:
            self._x[node] = self.diagrams.variable(self.allowed(node))
        return self._x[node]

    def allowed(self, node: int) -> int:
        """ComputeAllowed (Figure 3.9), for one node: its states as a bit set."""
        allowed = self.diagrams.every_value
        index = self._graph_node.get(node)
        if index is not None:
            for state, member in enumerate(self._clique):
                if member == index:
                    return 1 << state
                if self._graph.incompatible(member, index):
                    allowed &= ~(1 << state)
        return allowed

    def process(self, node: int) -> bool:
        """The body of the main loop (Figure 3.11). True if the transition was covered."""
        transition = Transition(node, self.placed[self.tree.parent[node]], self.variable(node))
        self.valid = self.diagrams.conjoin(self.valid, self.constraints(transition, True))
        covered = self.is_covered(transition, self.valid)
        self.placed[node] = transition.target
        if not covered:
            self.processed[self.tree.input[node]].append(transition)
        return covered

    def constraints(self, transition: Transition, look_ahead: bool) -> Iterator[Function]:
        """What the transition must meet, given those processed.

        To look ahead is to add the incompatibilities, which only later transitions would imply.
        """
        node, source, target = transition
        tree, equal = self.tree, self.diagrams.equal
        yield self.diagrams.is_allowed(target)
        for earlier in self.processed[tree.input[node]]:
            if look_ahead and self._apart(tree.parent[node], tree.parent[earlier.node]):
                continue
            if self._clash(node, earlier.node):
                yield ~equal(source, earlier.source)  # equation 3.3
            else:
                yield equal(source, earlier.source).imp(equal(target, earlier.target))  # 3.6
        if not tree.mealy:
            for other in (ROOT, *(t.node for row in self.processed.values() for t in row)):
                if self._clash(node, other):
                    yield ~equal(target, self.placed[other])  # 3.4
        if look_ahead:
            yield from self.separations(node, target)

    def separations(self, node: int, variable: Variable) -> Iterator[Function]:
        """Equation 3.7, between a node and those placed."""
        for other, placed in self.placed.items():
            if variable.allowed & placed.allowed and self._apart(node, other):
                yield ~self.diagrams.equal(variable, placed)

    def is_covered(self, transition: Transition, mappings: Function) -> bool:
        tree, output = self.tree, self.tree.output
        elsewhere = (
            ~self.diagrams.equal(transition.source, earlier.source)
            for earlier in self.processed[tree.input[transition.node]]
            if tree.outputs.join(output[earlier.node], output[transition.node])
            == output[earlier.node]
        )
        return not self.diagrams.conjoin(mappings, elsewhere).satisfiable()

    def count(self) -> int:
        return self.diagrams.count(self.valid, self.placed.values())

    def pick(self) -> "vec[mypy_extensions.i32]":
        """One valid mapping, once every transition is processed or known to be covered."""
        tree, value = self.tree, self.diagrams.pick(self.valid)
        successor = {
            (value(transition.source), symbol): value(transition.target)
            for symbol, row in self.processed.items()
            for transition in row
        }
        state_of = [value(self.placed[ROOT])]
        for parent, symbol in zip(tree.parent, tree.input, strict=True):
            if parent != NONE:
                state_of.append(successor[state_of[parent], symbol])
        return vec[mypy_extensions.i32](state_of)

    def _clash(self, node: int, other: int) -> bool:
        return self.tree.outputs.join(self.tree.output[node], self.tree.output[other]) == CLASH

    def _apart(self, node: int, other: int) -> bool:
        first, second = self._graph_node.get(node), self._graph_node.get(other)
        if not self._use_graph or first is None or second is None:
            return False
        return self._graph.incompatible(first, second)
