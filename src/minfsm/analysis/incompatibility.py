"""The incompatibility graph (Definition 10): the pairs of nodes that no state can hold.

It takes a bit per pair, so large trees are cut down first (`analysis.sampling`).
"""

from typing import Any, final

from librt.vecs import vec
from mypy_extensions import i64, u64

from minfsm.analysis.bits import bit, count_row, lowest_bit
from minfsm.core.alphabet import UNKNOWN
from minfsm.core.columns import to_fields
from minfsm.core.tree import NONE, ROOT, PrefixTree


@final
class Incompatibility:
    def __init__(self, tree: PrefixTree) -> None:
        self.tree = tree
        self.size: i64 = tree.size
        self.words: i64 = (tree.size + 63) >> 6
        # `rows[node * words + w]` is word w of the node's neighbours.
        self.rows = vec[u64]([0] * (self.size * self.words))
        # For each input, the nodes that it leads to.
        self.entered_by = vec[u64]([0] * (len(tree.inputs.symbols) * self.words))
        # In preorder a first child follows its parent, so a shift finds the parents of these.
        self.first_children = vec[u64]([0] * (self.words + 1))
        self._connect()

    def __reduce__(self) -> tuple[object, ...]:
        # The tree is far smaller than the graph.
        return Incompatibility, (self.tree,)

    def incompatible(self, first: i64, second: i64) -> bool:
        return self.rows[first * self.words + (second >> 6)] & bit(second) != 0

    def degree(self, node: i64) -> i64:
        return count_row(self.rows, node, self.words)

    def _connect(self) -> None:
        tree, words, rows = self.tree, self.words, self.rows
        for node in range(i64(1), self.size):
            self.entered_by[i64(tree.input[node]) * words + (node >> 6)] |= bit(node)
            if i64(tree.parent[node]) == node - 1:
                self.first_children[node >> 6] |= bit(node)
        clashing = self._clashing_nodes()
        node = self.size - 1
        while node >= ROOT:
            differing = clashing[tree.output[node]]
            parent = i64(tree.parent[node])
            for word in range(words):
                if not tree.mealy:
                    rows[node * words + word] |= differing[word]
                if parent != NONE:
                    apart = rows[node * words + word] | differing[word]
                    apart &= self.entered_by[i64(tree.input[node]) * words + word]
                    self._add_parents(parent * words, word, apart)
            node -= 1

    def _add_parents(self, row: i64, word: i64, children: u64) -> None:
        first = children & self.first_children[word]
        self.rows[row + word] |= first >> 1
        if first & 1:
            self.rows[row + word - 1] |= bit(63)
        children ^= first
        while children:
            parent = i64(self.tree.parent[word * 64 + lowest_bit(children)])
            self.rows[row + (parent >> 6)] |= bit(parent)
            children &= children - 1

    def _clashing_nodes(self) -> dict[int, vec[u64]]:
        """For each output in the tree, the nodes that differ from it in a field both specify."""
        outputs = self.tree.outputs
        showing: dict[int, vec[u64]] = {}
        for node in range(self.size):
            self._entry(showing, int(self.tree.output[node]))[node >> 6] |= bit(node)
        facts: dict[int, list[tuple[int, str]]] = {}
        specifying: dict[int, vec[u64]] = {}
        agreeing: dict[tuple[int, str], vec[u64]] = {}
        for code, nodes in showing.items():
            fields: list[str | None] = []
            if code != UNKNOWN:
                fields = to_fields(
                    outputs.symbols[code], outputs.columns if outputs.partial else ()
                )
            facts[code] = [(at, value) for at, value in enumerate(fields) if value is not None]
            for fact in facts[code]:
                known, same = self._entry(specifying, fact[0]), self._entry(agreeing, fact)
                for word in range(self.words):
                    known[word] |= nodes[word]
                    same[word] |= nodes[word]
        clashing: dict[int, vec[u64]] = {}
        for code in showing:
            differing = self._entry(clashing, code)
            for fact in facts[code]:
                known, same = specifying[fact[0]], agreeing[fact]
                for word in range(self.words):
                    differing[word] |= known[word] & ~same[word]
        return clashing

    def _entry(self, sets: dict[Any, vec[u64]], key: object) -> vec[u64]:
        if key not in sets:
            sets[key] = vec[u64]([0] * self.words)
        return sets[key]
