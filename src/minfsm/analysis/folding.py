"""Merging tree nodes, with everything that determinism then forces, and undoing it.

Merged nodes form a class, named by one of them. A class has at most one edge per input; an edge
keeps the number of the tree node that it first led to, so its target is `find(edge)`. Red
classes are states known to differ: they are never absorbed, and a fold that would join two of
them fails. Any two classes may be folded, wherever they lie in the tree.
"""

from typing import Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i32, i64

from minfsm.core.alphabet import CLASH, UNKNOWN
from minfsm.core.tree import NONE, PrefixTree

# A trail entry is three numbers: what happened, to which node, and a detail.
ABSORBED: Final = 0  # the node's class went into the class `detail`
MOVED: Final = 1  # the edge joined a class; `detail` was its next edge
RELABELLED: Final = 2  # the slot's output was `detail`
PROMOTED: Final = 3  # the class turned red; `detail` is 1 if it was given a row

# Up to this many inputs every class has a row. Beyond it only red and busy ones do.
_NARROW: Final = 4
# Stacks grow by this, so that memory they never use is never touched.
_ROOM: Final = vec[i32]([0] * 192)


@final
class Folding:
    def __init__(self, tree: PrefixTree) -> None:
        self.tree = tree
        self.mealy = tree.mealy
        self.inputs: i64 = len(tree.inputs.symbols)
        self.input = tree.input
        self.absorbed_by = vec[i32]([NONE] * tree.size)
        self.first_edge = tree.first_child[:]
        self.next_edge = tree.next_sibling[:]
        # A slot is an edge in a Mealy tree, and a class otherwise.
        self.output = tree.output[:]
        self.red_index = vec[i32]([NONE] * tree.size)
        self.reds = vec[i32]()
        self.red_count: i64 = 0
        # Where a class's edges stand in `table`, by input; NONE if they must be searched for.
        self.row = vec[i32]([NONE] * tree.size)
        self.table = vec[i32]()
        self.table_size: i64 = 0
        self.trail = vec[i32]([0] * 192)
        self.mark: i64 = 0
        self.pending = vec[i32]([0] * 64)
        # How many known outputs met another in the last fold.
        self.evidence: i64 = 0
        # Pairs of classes visited, ever.
        self.work: i64 = 0
        for node in range(tree.size):
            if self.inputs <= _NARROW or self._degree(node) * _NARROW >= self.inputs + 8:
                self._give_row(node)

    def find(self, node: i64) -> i64:
        """The class that the node is in."""
        while self.absorbed_by[node] != NONE:
            node = i64(self.absorbed_by[node])
        return node

    def edge(self, state: i64, symbol: i64) -> i64:
        """The class's edge on an input, or NONE."""
        row = i64(self.row[state])
        if row != NONE:
            return i64(self.table[row + symbol])
        edge = i64(self.first_edge[state])
        while edge != NONE and i64(self.input[edge]) != symbol:
            edge = i64(self.next_edge[edge])
        return edge

    def promote(self, state: i64) -> None:
        """Turn a class red."""
        self._record(PROMOTED, state, 1 if self.row[state] == NONE else 0)
        if self.row[state] == NONE:
            self._give_row(state)
        self.red_index[state] = i32(self.red_count)
        if self.red_count == len(self.reds):
            self.reds = extend(self.reds, _ROOM)
        self.reds[self.red_count] = i32(state)
        self.red_count += 1

    def fold(self, kept: i64, other: i64) -> bool:
        """Merge two nodes' classes. On failure the caller undoes to the mark that it took."""
        self.evidence = 0
        waiting: i64 = 0
        while True:
            kept, other = self.find(kept), self.find(other)
            self.work += 1
            if kept != other:
                if self.red_index[other] != NONE:
                    if self.red_index[kept] != NONE:
                        return False
                    kept, other = other, kept
                if not self.mealy and not self._unify(kept, other):
                    return False
                self.absorbed_by[other] = i32(kept)
                self._record(ABSORBED, other, kept)
                edge = i64(self.first_edge[other])
                while edge != NONE:
                    following = i64(self.next_edge[edge])
                    twin = self.edge(kept, i64(self.input[edge]))
                    if twin == NONE:
                        self._move(edge, kept)
                    elif self.mealy and not self._unify(twin, edge):
                        return False
                    else:
                        if waiting == len(self.pending):
                            self.pending = extend(self.pending, _ROOM)
                        self.pending[waiting] = i32(twin)
                        self.pending[waiting + 1] = i32(edge)
                        waiting += 2
                    edge = following
            if waiting == 0:
                return True
            waiting -= 2
            kept, other = i64(self.pending[waiting]), i64(self.pending[waiting + 1])

    def undo_to(self, mark: i64) -> None:
        """Take back everything since `self.mark` had this value."""
        trail, at = self.trail, self.mark
        while at > mark:
            at -= 3
            change, node, detail = trail[at], i64(trail[at + 1]), trail[at + 2]
            if change == ABSORBED:
                self.absorbed_by[node] = NONE
            elif change == MOVED:
                # Later changes are undone, so the edge's first owner still names its new one.
                owner = self.find(i64(self.tree.parent[node]))
                self.first_edge[owner] = self.next_edge[node]
                self.next_edge[node] = detail
                if self.row[owner] != NONE:
                    self.table[i64(self.row[owner]) + i64(self.input[node])] = NONE
            elif change == RELABELLED:
                self.output[node] = detail
            else:
                self.red_index[node] = NONE
                self.red_count -= 1
                if detail:
                    self.row[node] = NONE
                    self.table_size -= self.inputs
        self.mark = at

    def mapping(self) -> vec[i32]:
        """Each node's class: at any moment, a machine that fits the tree."""
        state_of = vec[i32]([0] * self.tree.size)
        for node in range(self.tree.size):
            state_of[node] = i32(self.find(node))
        return state_of

    def _unify(self, slot: i64, other: i64) -> bool:
        ours, theirs = i64(self.output[slot]), i64(self.output[other])
        if theirs == UNKNOWN:
            return True
        if ours != theirs:
            if ours != UNKNOWN and not self.tree.outputs.partial:
                return False
            joined = theirs if ours == UNKNOWN else self.tree.outputs.join(ours, theirs)
            if joined == CLASH:
                return False
            self._record(RELABELLED, slot, ours)
            self.output[slot] = i32(joined)
        if ours != UNKNOWN:
            self.evidence += 1
        return True

    def _move(self, edge: i64, owner: i64) -> None:
        self._record(MOVED, edge, i64(self.next_edge[edge]))
        self.next_edge[edge] = self.first_edge[owner]
        self.first_edge[owner] = i32(edge)
        if self.row[owner] != NONE:
            self.table[i64(self.row[owner]) + i64(self.input[edge])] = i32(edge)

    def _record(self, change: i32, node: i64, detail: i64) -> None:
        at = self.mark
        if at == len(self.trail):
            self.trail = extend(self.trail, _ROOM)
        self.trail[at] = change
        self.trail[at + 1] = i32(node)
        self.trail[at + 2] = i32(detail)
        self.mark = at + 3

    def _degree(self, state: i64) -> i64:
        degree: i64 = 0
        edge = i64(self.first_edge[state])
        while edge != NONE:
            degree += 1
            edge = i64(self.next_edge[edge])
        return degree

    def _give_row(self, state: i64) -> None:
        row = self.table_size
        self.table_size += self.inputs
        while len(self.table) < self.table_size:
            self.table = append(self.table, NONE)
        for symbol in range(self.inputs):
            self.table[row + symbol] = NONE
        self.row[state] = i32(row)
        edge = i64(self.first_edge[state])
        while edge != NONE:
            self.table[row + i64(self.input[edge])] = i32(edge)
            edge = i64(self.next_edge[edge])
