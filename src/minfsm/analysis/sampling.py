"""Working on a part of a large tree, and growing the part by what a candidate gets wrong.

A size refuted for the part is refuted for the whole, and a machine that fits the whole is an
answer, so the exact engines never need more of the tree than it takes to decide.
"""

from heapq import heappop, heappush
from typing import final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from minfsm.core.alphabet import CLASH, UNKNOWN
from minfsm.core.tree import NONE, ROOT, PrefixTree


@final
class Part:
    """Some of a tree's nodes, each with its parent. Node `i` of `tree` is `nodes[i]` of `whole`."""

    def __init__(self, whole: PrefixTree, size: i64) -> None:
        self.whole = whole
        self.included: set[int] = set()
        if size >= whole.size:
            self.nodes = vec[i32](range(int(whole.size)))
            self.tree = whole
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
        self.nodes = vec[i32](sorted(self.included))
        self.tree = whole.restrict(self.nodes)

    def grow(self, nodes: vec[i32]) -> None:
        """Add these nodes of the whole tree and their ancestors. This renumbers `tree`."""
        for missed in nodes:
            node = i64(missed)
            while node not in self.included:
                self.included.add(node)
                node = i64(self.whole.parent[node])
        self.nodes = vec[i32](sorted(self.included))
        self.tree = self.whole.restrict(self.nodes)

    def extend(self, state_of_part: vec[i32], most: i64) -> tuple[vec[i32], vec[i32]]:
        """Run the part's machine over the whole tree.

        Returns a mapping of the whole tree, and nodes to add. If there are none, the mapping is
        valid and has no further states. Otherwise they stand for up to `most` misfits: each is
        a node where the machine fails, with the nodes that made it fail there.
        """
        whole = self.whole
        if self.tree is whole:
            return state_of_part, vec[i32]()
        inputs = len(whole.inputs.symbols)
        number: dict[int, int] = {}
        for named in state_of_part:
            number.setdefault(named, len(number))
        successor = vec[i32]([NONE] * (len(number) * inputs))
        output = vec[i32]([UNKNOWN] * (len(number) * inputs + len(number)))
        witness = vec[i32]([ROOT] * len(output))
        for node in range(self.tree.size):
            slot = i64(number[state_of_part[node]])
            if node != ROOT:
                source = i64(number[state_of_part[i64(self.tree.parent[node])]])
                move = source * inputs + i64(self.tree.input[node])
                successor[move] = i32(slot)
                slot = move if whole.mealy else slot
            output[slot] = i32(whole.outputs.join(i64(output[slot]), i64(self.tree.output[node])))

        state_of = vec[i32]([NONE] * whole.size)
        misfits = vec[i32]()
        for node in range(whole.size):
            state: i64 = 0
            slot = 0
            if node != ROOT:
                source = i64(state_of[i64(whole.parent[node])])
                if source == NONE:
                    continue
                move = source * inputs + i64(whole.input[node])
                if successor[move] == NONE:
                    # The part never took this transition, so any guess is as good.
                    successor[move] = i32(source)
                state = i64(successor[move])
                slot = move if whole.mealy else state
            if output[slot] != whole.output[node]:
                joined = whole.outputs.join(i64(output[slot]), i64(whole.output[node]))
                if joined == CLASH:
                    misfits = append(append(misfits, i32(node)), witness[slot])
                    if len(misfits) >= 2 * most:
                        break
                    continue
                if joined != i64(output[slot]):
                    output[slot] = i32(joined)
                    witness[slot] = i32(node)
            state_of[node] = i32(state)
        return state_of, misfits
