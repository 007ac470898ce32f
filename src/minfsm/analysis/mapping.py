"""Engines answer with a mapping from tree nodes to states; this makes it a machine.

The mapping must meet the output and transition requirements (Definitions 7 and 8). States may
carry any numbers below the tree's size. The machine has only what the tree exercises.
"""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from minfsm.core.alphabet import ACCEPT, CLASH, UNKNOWN
from minfsm.core.errors import EngineError
from minfsm.core.kinds import Output
from minfsm.core.machine import Machine, Transition
from minfsm.core.tree import NONE, ROOT, PrefixTree


@final
class Quotient:
    """The tree with its nodes grouped into states, checked, and still in integers."""

    def __init__(self, tree: PrefixTree, state_of: vec[i32]) -> None:
        self.tree = tree
        self.state_of = state_of
        self.states: i64 = 0
        # The first node to take each (state, input) stands for that transition.
        self.edges = vec[i32]()
        # Indexed by that node in a Mealy machine, and by state otherwise.
        self.output = vec[i32]([UNKNOWN] * tree.size)
        self._check()

    def _check(self) -> None:
        tree, state_of, output = self.tree, self.state_of, self.output
        inputs = len(tree.inputs.symbols)
        used = vec[bool]([False] * tree.size)
        edge_of: dict[int, int] = {}
        for node in range(tree.size):
            state = i64(state_of[node])
            if not used[state]:
                used[state] = True
                self.states += 1
            edge = node
            if node != ROOT:
                source = i64(state_of[i64(tree.parent[node])])
                edge = edge_of.setdefault(source * inputs + i64(tree.input[node]), node)
                if edge == node:
                    self.edges = append(self.edges, i32(node))
                elif i64(state_of[edge]) != state:
                    raise EngineError(f"node {node} breaks the transition requirement")
            slot = edge if tree.mealy else state
            if output[slot] != tree.output[node]:
                joined = tree.outputs.join(i64(output[slot]), i64(tree.output[node]))
                if joined == CLASH:
                    raise EngineError(f"node {node} breaks the output requirement")
                output[slot] = i32(joined)

    def machine(self) -> Machine:
        tree, state_of = self.tree, self.state_of
        first_edge, next_edge = self._rows()
        number = vec[i32]([NONE] * tree.size)
        order = vec[i32]([state_of[ROOT]] * self.states)
        number[i64(state_of[ROOT])] = 0
        found: i64 = 1
        state_outputs: list[Output] = []
        transitions: list[Transition] = []
        for source in range(self.states):
            state = i64(order[source])
            if tree.mealy or self.output[state] == UNKNOWN:
                state_outputs.append(None)
            elif tree.kind == "dfa":
                state_outputs.append(self.output[state] == ACCEPT)
            else:
                state_outputs.append(self._symbol(state))
            edge = i64(first_edge[state])
            while edge != NONE:
                target = i64(state_of[edge])
                if number[target] == NONE:
                    number[target] = i32(found)
                    order[found] = i32(target)
                    found += 1
                symbol = tree.inputs.symbols[tree.input[edge]]
                output = self._symbol(edge) if tree.mealy else None
                transitions.append(Transition(source, symbol, number[target], output))
                edge = i64(next_edge[edge])
        columns = tree.inputs.columns, tree.outputs.columns
        return Machine(tree.kind, tuple(state_outputs), tuple(transitions), *columns, tree.clocking)

    def _symbol(self, slot: i64) -> str | None:
        code = self.output[slot]
        return None if code == UNKNOWN else self.tree.outputs.symbols[code]

    def _rows(self) -> tuple[vec[i32], vec[i32]]:
        """Each state's transitions as a linked list in input order."""
        tree = self.tree
        on_input: list[list[int]] = [[] for _ in tree.inputs.symbols]
        for edge in self.edges:
            on_input[tree.input[i64(edge)]].append(edge)
        first_edge = vec[i32]([NONE] * tree.size)
        next_edge = vec[i32]([NONE] * tree.size)
        for edges in reversed(on_input):
            for node in edges:
                source = i64(self.state_of[i64(tree.parent[node])])
                next_edge[node] = first_edge[source]
                first_edge[source] = i32(node)
        return first_edge, next_edge
