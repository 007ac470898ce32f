"""A partial machine, and which classes of the tree can still join each of its states.

The folding holds the decisions. On top of it each class has a bit set of the nodes that it
cannot be merged with, which starts as its row of the incompatibility graph. One rule keeps the
sets current: if two classes are apart, so are their predecessors on the same input. A set bit
only ever means that `Folding.fold` would fail, so the sets save work and never add a reason.
"""

from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i64, u64

from minfsm.analysis.bits import bit, lowest_bit
from minfsm.analysis.folding import ABSORBED, Folding
from minfsm.analysis.incompatibility import Incompatibility
from minfsm.core.tree import NONE, ROOT

# Ends a list of edges, since no edge leads to the root.
_END: Final = 0


@final
class Hypothesis:
    def __init__(self, graph: Incompatibility) -> None:
        tree = graph.tree
        self.folding = Folding(tree)
        self.parent = tree.parent
        self.input = tree.input
        self.entered_by = graph.entered_by
        self.first_children = graph.first_children
        self.words: i64 = graph.words
        # All that undo restores is in `cells`: the classes' sets, then these four regions.
        # The set of nodes in an open class that another names, and some whose class turned red:
        self.unnamed_at: i64 = tree.size * graph.words
        # The set of classes that are not red:
        self.open_at: i64 = self.unnamed_at + graph.words
        # How many steps of the traces reach each class:
        self.weight_at: i64 = self.open_at + graph.words
        # The edges into a class, as a list that starts with the edge of the same number:
        self.next_incoming_at: i64 = self.weight_at + tree.size
        cells = vec[u64]([0] * (self.next_incoming_at + tree.size))
        rows = graph.rows
        for index in range(len(rows)):
            cells[index] = rows[index]
        for node in range(tree.size):
            cells[self.open_at + (node >> 6)] |= bit(node)
            cells[self.weight_at + node] = u64(tree.weight[node])
        self.cells = cells
        # Pairs of cell and old value.
        self.trail = vec[u64]([0] * 2048)
        self.mark: i64 = 0
        # Triples of class, word, and that word as the class's predecessors last heard of it.
        self.news = vec[u64]([0] * 768)
        self.news_end: i64 = 0
        self.queued = vec[bool]([False] * len(rows))
        self.work: i64 = 0

    def can_join(self, red: i64, node: i64) -> bool:
        return self.cells[red * self.words + (node >> 6)] & bit(node) == 0

    def merge(self, red: i64, node: i64) -> bool:
        """Fold a class into a red one. On failure the caller undoes to the marks that it took."""
        folding = self.folding
        start = folding.mark
        if not folding.fold(red, node):
            return False
        trail, end = folding.trail, folding.mark
        for at in range(start, end, 3):
            if trail[at] == ABSORBED:
                other = i64(trail[at + 1])
                kept = folding.find(other)
                self._flip(self.open_at, other)
                if folding.red_index[kept] == NONE:
                    self._join_open(kept, other)
                else:
                    self._join_red(kept, other)
        self._spread()
        return True

    def promote(self, node: i64) -> None:
        """Make a class a new state, apart from every other."""
        folding, cells = self.folding, self.cells
        self._flip(self.open_at, node)
        folding.promote(node)
        for word in range(self.words):
            self._name_classes(node, word, cells[node * self.words + word])
        for index in range(folding.red_count - 1):
            edge = i64(folding.reds[index])
            self._separate(edge, node >> 6, bit(node))
            while True:
                self._separate(node, edge >> 6, bit(edge))
                edge = i64(cells[self.next_incoming_at + edge])
                if edge == _END:
                    break
        self._spread()

    def undo_to(self, mark: i64, folding_mark: i64) -> None:
        self.folding.undo_to(folding_mark)
        trail, cells, at = self.trail, self.cells, self.mark
        while at > mark:
            at -= 2
            cells[i64(trail[at])] = trail[at + 1]
        self.mark = at

    def _join_open(self, kept: i64, other: i64) -> None:
        """Two open classes meet only because their parents did, so predecessors learn nothing."""
        words, cells, reds = self.words, self.cells, self.folding.reds
        self.work += words + self.folding.red_count
        self._flip(self.unnamed_at, other)
        weight = self.weight_at
        self._set(weight + kept, cells[weight + kept] + cells[weight + other])
        for word in range(words):
            ours = cells[kept * words + word]
            both = ours | cells[other * words + word]
            if both != ours:
                self._set(kept * words + word, both)
        other_bit, kept_bit = bit(other), bit(kept)
        for index in range(self.folding.red_count):
            row = i64(reds[index]) * words
            ours = cells[row + (kept >> 6)]
            if not ours & kept_bit and cells[row + (other >> 6)] & other_bit:
                self._set(row + (kept >> 6), ours | kept_bit)

    def _join_red(self, red: i64, other: i64) -> None:
        folding, words, cells = self.folding, self.words, self.cells
        self.work += words
        for word in range(words):
            if cells[other * words + word] & ~cells[red * words + word]:
                self._separate(red, word, cells[other * words + word])
        if other == ROOT:
            return
        source = folding.find(i64(self.parent[other]))
        if folding.edge(source, i64(self.input[other])) != other:
            return
        # The edge into the absorbed class survives, and now leads to the red one.
        self._set(self.next_incoming_at + other, cells[self.next_incoming_at + red])
        self._set(self.next_incoming_at + red, u64(other))
        entered = i64(self.input[other]) * words
        for word in range(words):
            self._tell(source, word, cells[red * words + word] & self.entered_by[entered + word])
        for index in range(folding.red_count):
            rival = i64(folding.reds[index])
            if rival != red and self.can_join(rival, other):
                self._separate(rival, other >> 6, bit(other))

    def _spread(self) -> None:
        """Pass each set's new bits on to the predecessors, until there are none."""
        folding, cells, queued, parent = self.folding, self.cells, self.queued, self.parent
        at: i64 = 0
        while at < self.news_end:
            edge, word = i64(self.news[at]), i64(self.news[at + 1])
            cell = edge * self.words + word
            nodes = cells[cell] & ~self.news[at + 2]
            at += 3
            if nodes & cells[self.unnamed_at + word] and folding.red_index[edge] != NONE:
                self._name_classes(edge, word, nodes)
                nodes = cells[cell] & ~self.news[at - 1]
            queued[cell] = False
            while True:
                if edge != ROOT:
                    entered = nodes & self.entered_by[i64(self.input[edge]) * self.words + word]
                    if entered:
                        self._tell(folding.find(i64(parent[edge])), word, entered)
                edge = i64(cells[self.next_incoming_at + edge])
                if edge == _END:
                    break
        self.work += 3 * at
        self.news_end = 0

    def _name_classes(self, red: i64, word: i64, nodes: u64) -> None:
        """A red class that is apart from a node is apart from that node's class."""
        nodes &= self.cells[self.unnamed_at + word]
        while nodes:
            node = word * 64 + lowest_bit(nodes)
            named = self.folding.find(node)
            if self.folding.red_index[named] != NONE:
                self._flip(self.unnamed_at, node)
            elif self.can_join(red, named):
                self._separate(red, named >> 6, bit(named))
            nodes &= nodes - 1
            self.work += 4

    def _tell(self, source: i64, word: i64, children: u64) -> None:
        """The source's successor is apart from these nodes, so it is apart from their parents."""
        first = children & self.first_children[word]
        if (first >> 1) & ~self.cells[source * self.words + word]:
            self._separate(source, word, first >> 1)
        if first & 1:
            self._separate(source, word - 1, bit(63))
        children ^= first
        while children:
            parent = i64(self.parent[word * 64 + lowest_bit(children)])
            self._separate(source, parent >> 6, bit(parent))
            children &= children - 1
            self.work += 3

    def _separate(self, state: i64, word: i64, nodes: u64) -> None:
        cells, cell = self.cells, state * self.words + word
        old = cells[cell]
        if not nodes & ~old:
            return
        if self.queued[cell]:
            cells[cell] = old | nodes
            return
        self.queued[cell] = True
        self._set(cell, old | nodes)
        at = self.news_end
        if at == len(self.news):
            self.news = extend(self.news, self.news[:])
        news = self.news
        news[at], news[at + 1], news[at + 2] = u64(state), u64(word), old
        self.news_end = at + 3

    def _flip(self, region: i64, node: i64) -> None:
        cell = region + (node >> 6)
        self._set(cell, self.cells[cell] ^ bit(node))

    def _set(self, cell: i64, value: u64) -> None:
        at = self.mark
        if at == len(self.trail):
            self.trail = extend(self.trail, self.trail[:])
        trail, cells = self.trail, self.cells
        trail[at], trail[at + 1] = u64(cell), cells[cell]
        cells[cell] = value
        self.mark = at + 2
