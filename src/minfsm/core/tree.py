"""The prefix tree: Oliveira and Edwards's behaviour specification (Definition 1).

Nodes are numbered in preorder with children in input order, so a parent precedes its children
and the numbering does not depend on the order of the traces. The edge into a node has the
node's number. `output[node]` is that edge's output in a Mealy tree and the node's own
otherwise. Memory is linear in the nodes whatever the size of the alphabet.
"""

from array import array
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from minfsm.core.alphabet import Alphabet
from minfsm.core.clocking import Clocking
from minfsm.core.kinds import Kind

ROOT: Final = 0
NONE: Final = -1


@final
class PrefixTree:
    def __init__(
        self,
        kind: Kind,
        inputs: Alphabet,
        outputs: Alphabet,
        parent: vec[i32],
        edge_input: vec[i32],
        output: vec[i32],
        weight: vec[i32],
    ) -> None:
        self.kind: Kind = kind
        self.mealy = kind == "mealy"
        # Sorted by symbol, so these codes are not those of the traces. Output codes are.
        self.inputs = inputs
        self.outputs = outputs
        self.size: i64 = len(parent)
        self.parent = parent
        self.input = edge_input
        self.output = output
        # How many traces pass through or end at the node.
        self.weight = weight
        self.clocking: Clocking | None = None
        first_child = vec[i32]([NONE] * len(parent))
        next_sibling = vec[i32]([NONE] * len(parent))
        node = len(parent) - 1
        while node > ROOT:
            next_sibling[node] = first_child[i64(parent[node])]
            first_child[i64(parent[node])] = i32(node)
            node -= 1
        self.first_child = first_child
        self.next_sibling = next_sibling

    def __reduce__(self) -> tuple[object, ...]:
        columns = [array("i", bytes(v)) for v in (self.parent, self.input, self.output)]
        columns.append(array("i", bytes(self.weight)))
        return _from_arrays, (self.kind, self.inputs, self.outputs, columns)

    def child(self, node: i64, symbol: i64) -> i64:
        child = i64(self.first_child[node])
        while child != NONE and i64(self.input[child]) != symbol:
            child = i64(self.next_sibling[child])
        return child

    def word(self, node: i64) -> list[str]:
        """The inputs that lead from the root to the node."""
        symbols: list[str] = []
        while node != ROOT:
            symbols.append(self.inputs.symbols[self.input[node]])
            node = i64(self.parent[node])
        return symbols[::-1]

    def breadth_first(self) -> vec[i32]:
        """The nodes, and so the edges into them, in breadth-first order (Figure 3.5)."""
        order = vec[i32]([ROOT] * self.size)
        head: i64 = 1
        for tail in range(self.size):
            child = i64(self.first_child[i64(order[tail])])
            while child != NONE:
                order[head] = i32(child)
                head += 1
                child = i64(self.next_sibling[child])
        return order


def _from_arrays(
    kind: Kind, inputs: Alphabet, outputs: Alphabet, columns: "list[array[int]]"
) -> PrefixTree:
    parent, edge_input, output, weight = [vec[i32](column) for column in columns]
    return PrefixTree(kind, inputs, outputs, parent, edge_input, output, weight)
