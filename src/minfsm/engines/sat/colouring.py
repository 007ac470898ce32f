"""The formula that says "the tree's nodes fit in `size` states", a family of clauses at a time.

Clique node `i` is in state `i`, so the root need not be in state 0. The other states are free.
"""

from collections.abc import Iterator
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32

from minfsm.analysis.incompatibility import Incompatibility
from minfsm.core.tree import ROOT
from minfsm.engines.sat.solver import Clause
from minfsm.engines.sat.witnesses import disagreements

_LONGEST_WITNESS: Final = 12
_ORDERED_NODES: Final = 200
_MOST_PAIRWISE: Final = 32


@final
class Colouring:
    def __init__(
        self, graph: Incompatibility, clique: list[int], size: int, most_clauses: int
    ) -> None:
        self.graph = graph
        self.tree = graph.tree
        self.clique = clique
        self.size = size
        self.variables = 0
        # `holds[node][state]`: the state holds the node. States that cannot are left out.
        self.holds: list[dict[int, int]] = []
        # `moves[state, input][target]`, for the transitions that some node could take.
        self.moves: dict[tuple[int, int], list[int]] = {}
        self._number_variables(most_clauses)

    def families(self) -> list[Iterator[Clause]]:
        return [
            self.every_node_has_a_state(),
            self.every_transition_has_one_target(),
            self.states_give_one_answer(),
            self.edges_follow_transitions(),
            self.free_states_appear_in_order(),
        ]

    def states(self, model: set[int]) -> vec[i32]:
        state_of = vec[i32]([0] * len(self.holds))
        for node, holds in enumerate(self.holds):
            for state, held in holds.items():
                if held in model:
                    state_of[node] = i32(state)
        return state_of

    def every_node_has_a_state(self) -> Iterator[Clause]:
        """One state for the root is enough: transitions then allow no other node two."""
        for holds in self.holds:
            yield list(holds.values())
        yield from self._at_most_one(list(self.holds[ROOT].values()))

    def every_transition_has_one_target(self) -> Iterator[Clause]:
        for targets in self.moves.values():
            yield targets
            yield from self._at_most_one(targets)

    def states_give_one_answer(self) -> Iterator[Clause]:
        """The output requirement. Longer words follow from it, but spare the solver much search."""
        for group in disagreements(self.tree, _LONGEST_WITNESS):
            for state in range(self.size):
                sides = self._holding(state, list(group.values()))
                if len(sides) < 2:
                    continue
                if len(sides) == 2:
                    first = self._variable()
                    answers = [first, -first]
                else:
                    answers = [self._variable() for _ in sides]
                    yield from self._at_most_one(answers)
                for side in range(len(sides)):
                    for held in sides[side]:
                        yield [-held, answers[side]]

    def edges_follow_transitions(self) -> Iterator[Clause]:
        """The transition requirement: an edge's states fix the transition, and the reverse."""
        for node in range(1, len(self.holds)):
            yield from self._edge(node)

    def free_states_appear_in_order(self) -> Iterator[Clause]:
        """Renaming free states changes nothing, so number them as they appear in a list of nodes.

        Those that fit the fewest clique states come first: they are the likeliest to need one.
        """
        free = range(len(self.clique), self.size)
        if len(free) < 2:
            return
        ranked = sorted(
            (len(holds), -self.graph.degree(node), node)
            for node, holds in enumerate(self.holds)
            if node not in self.clique
        )
        never = self._variable()
        yield [-never]
        seen_before = dict.fromkeys(free, never)
        for _, _, node in ranked[:_ORDERED_NODES]:
            seen = {state: self._variable() for state in free}
            for state in free:
                held = self.holds[node][state]
                yield [-seen[state], seen_before[state], held]
                yield [seen[state], -seen_before[state]]
                yield [seen[state], -held]
                if state - 1 in seen:
                    yield [-seen[state], seen_before[state - 1]]
            seen_before = seen

    def _edge(self, node: int) -> list[Clause]:
        clauses: list[Clause] = []
        symbol = int(self.tree.input[node])
        holds_child = [self.holds[node].get(target, 0) for target in range(self.size)]
        for source, holds_parent in self.holds[self.tree.parent[node]].items():
            for target, move in enumerate(self.moves[source, symbol]):
                if holds_child[target]:
                    clauses.append([-holds_parent, -move, holds_child[target]])
                    clauses.append([-holds_parent, move, -holds_child[target]])
                else:
                    clauses.append([-holds_parent, -move])
        return clauses

    def _holding(self, state: int, sides: list[list[int]]) -> list[list[int]]:
        """For each list of nodes of which the state may hold some, the variables that say so."""
        holds = self.holds
        found = [[holds[node][state] for node in side if state in holds[node]] for side in sides]
        return [side for side in found if side]

    def _at_most_one(self, literals: list[int]) -> Iterator[Clause]:
        # A long list is cut in two, joined by a variable that says which part may hold the one.
        while len(literals) > _MOST_PAIRWISE:
            in_rest = self._variable()
            yield from self._at_most_one([*literals[-4:], in_rest])
            literals = [-in_rest, *literals[:-4]]
        for index in range(len(literals)):
            for earlier in range(index):
                yield [-literals[earlier], -literals[index]]

    def _number_variables(self, most_clauses: int) -> None:
        """Raises MemoryError as soon as it is clear that the clauses would be too many."""
        tree, size = self.tree, self.size
        fields = sum(column.bits or 1 for column in tree.outputs.columns)
        answers_per_node = max(_LONGEST_WITNESS, fields if tree.outputs.partial else 1)
        clauses = 0
        for node in range(tree.size):
            self.holds.append({state: self._variable() for state in self._possible_states(node)})
            clauses += answers_per_node * len(self.holds[node])
            if node == ROOT:
                continue
            symbol = int(tree.input[node])
            for source in self.holds[tree.parent[node]]:
                clauses += size + len(self.holds[node])
                if (source, symbol) not in self.moves:
                    self.moves[source, symbol] = [self._variable() for _ in range(size)]
                    clauses += size * min(size, _MOST_PAIRWISE) // 2
                if clauses > most_clauses:
                    raise MemoryError(f"{size} states take over {most_clauses} clauses")

    def _possible_states(self, node: int) -> list[int]:
        clique = self.clique
        if node in clique:
            return [clique.index(node)]
        return [
            state
            for state in range(self.size)
            if state >= len(clique) or not self.graph.incompatible(node, clique[state])
        ]

    def _variable(self) -> int:
        self.variables += 1
        return self.variables
