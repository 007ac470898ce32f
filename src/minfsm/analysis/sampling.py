"""Working on a part of a large tree, and growing the part by what a candidate gets wrong.

A size refuted for the part is refuted for the whole, and a machine that fits the whole is an
answer, so the exact engines never need more of the tree than it takes to decide.

A stretch deep in a long trace can be taken without the steps before it. Such a window hangs
from the part's root by an input of its own, which leaves a machine free to start it anywhere.
"""

from collections.abc import Iterable
from heapq import heappop, heappush
from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from minfsm.core.alphabet import CLASH, UNKNOWN, Alphabet
from minfsm.core.tree import NONE, ROOT, PrefixTree

# A misfit comes with this many of the steps after it, which show what state it led to.
_STEPS_AFTER: Final = 32


@final
class Trial:
    """How a machine for the part did on the whole tree."""

    def __init__(self, size: i64) -> None:
        # With no misfits, a valid mapping of the whole tree, on no further states.
        self.state_of = vec[i32]([NONE] * size)
        # Nodes where the machine fails, each followed by the node that it clashes with.
        self.misfits = vec[i32]()
        # Nodes reached by a transition that the part never took. Without these the trial is
        # conclusive: the machine is the only one that groups the part this way.
        self.guesses = vec[i32]()


@final
class Part:
    """Some of a tree's nodes. Node `i` of `tree` is `nodes[i]` of `whole`."""

    def __init__(self, whole: PrefixTree, size: i64) -> None:
        self.whole = whole
        self.tree = whole
        self.nodes = vec[i32]()
        self.included: set[int] = set()
        if size >= whole.size:
            for node in range(whole.size):
                self.nodes = append(self.nodes, i32(node))
            return
        # Busy nodes first, for they have many suffixes to differ on; then whole traces.
        frontier = [(0, ROOT)]
        while len(self.included) < size:
            node = heappop(frontier)[1]
            self.included.add(node)
            child = i64(whole.first_child[node])
            while child != NONE:
                heappush(frontier, (-int(whole.weight[child]), int(child)))
                child = i64(whole.next_sibling[child])
        self._cut()

    def grow(
        self, nodes: Iterable[i32], reach: i64, most: i64 = 2**31, steps_after: i64 = _STEPS_AFTER
    ) -> bool:
        """Add these nodes of the whole tree, each with up to `reach` steps before it.

        It stops once the part has `most` nodes. True if it grew: `tree` is then numbered anew.
        """
        if self.tree is self.whole:
            return False
        before = len(self.included)
        for wanted in nodes:
            if len(self.included) >= most:
                break
            node = i64(wanted)
            steps = reach
            while node != NONE and steps >= 0:
                self.included.add(node)
                node = i64(self.whole.parent[node])
                steps -= 1
            node = i64(self.whole.first_child[i64(wanted)])
            steps = steps_after
            while node != NONE and steps > 0:
                self.included.add(node)
                node = i64(self.whole.first_child[node])
                steps -= 1
        if len(self.included) == before:
            return False
        self._cut()
        return True

    def try_on_whole(self, mapping: Iterable[Any], most_misfits: i64) -> Trial:
        """Run the machine that a mapping of the part describes over the whole tree."""
        state_of_part = vec[i32](mapping)
        whole, tree = self.whole, self.tree
        if tree is whole:
            trial = Trial(0)
            trial.state_of = state_of_part
            return trial
        inputs = len(whole.inputs.symbols)
        number: dict[int, int] = {}
        for named in state_of_part:
            number.setdefault(named, len(number))
        successor = vec[i32]([NONE] * (len(number) * inputs))
        for node in range(i64(1), tree.size):
            if i64(tree.input[node]) < inputs:
                source = i64(number[state_of_part[i64(tree.parent[node])]])
                successor[source * inputs + i64(tree.input[node])] = number[state_of_part[node]]
        return self._run(successor, len(number), most_misfits)

    def _run(self, successor: vec[i32], states: i64, most_misfits: i64) -> Trial:
        whole, outputs = self.whole, self.whole.outputs
        inputs = len(whole.inputs.symbols)
        trial = Trial(whole.size)
        state_of = trial.state_of
        output = vec[i32]([UNKNOWN] * (len(successor) + states))
        # The last node to add to each slot's output, and for each such node the one before it.
        witness = vec[i32]([ROOT] * len(output))
        earlier: dict[int, int] = {}
        for node in range(whole.size):
            state: i64 = 0
            slot: i64 = 0
            if node != ROOT:
                source = i64(state_of[i64(whole.parent[node])])
                if source == NONE:
                    continue
                move = source * inputs + i64(whole.input[node])
                if successor[move] == NONE:
                    successor[move] = i32(source)
                    trial.guesses = append(trial.guesses, i32(node))
                state = i64(successor[move])
                slot = move if whole.mealy else state
            if output[slot] != whole.output[node]:
                joined = outputs.join(i64(output[slot]), i64(whole.output[node]))
                if joined == CLASH:
                    other = i64(witness[slot])
                    while outputs.join(i64(whole.output[other]), i64(whole.output[node])) != CLASH:
                        other = earlier[other]
                    trial.misfits = append(append(trial.misfits, i32(node)), i32(other))
                    if len(trial.misfits) >= 2 * most_misfits:
                        break
                    continue
                if joined != i64(output[slot]):
                    output[slot] = i32(joined)
                    earlier[node] = witness[slot]
                    witness[slot] = i32(node)
            state_of[node] = i32(state)
        return trial

    def _cut(self) -> None:
        whole = self.whole
        top: dict[int, int] = {}
        for node in sorted(self.included):
            top[node] = top.get(whole.parent[node], node)
        inputs = Alphabet(whole.inputs.symbols, whole.inputs.columns)
        self.nodes = vec[i32](sorted(top, key=top.__getitem__))
        renumbered: dict[int, int] = {NONE: NONE}
        parent, edge_input, output, weight = vec[i32](), vec[i32](), vec[i32](), vec[i32]()
        for index in range(len(self.nodes)):
            node = int(self.nodes[index])
            renumbered[node] = index
            starts_window = node != ROOT and top[node] == node
            parent = append(parent, ROOT if starts_window else i32(renumbered[whole.parent[node]]))
            edge_input = append(edge_input, _fresh(inputs) if starts_window else whole.input[node])
            output = append(output, whole.output[node])
            weight = append(weight, whole.weight[node])
        self.tree = PrefixTree(
            whole.kind, inputs, whole.outputs, parent, edge_input, output, weight
        )


def _fresh(inputs: Alphabet) -> i32:
    symbol = f"window {len(inputs.symbols)}"
    while symbol in inputs.codes:
        symbol += "'"
    return i32(inputs.code(symbol))
