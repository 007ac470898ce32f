"""Telling nodes apart by a suffix, in a tree too large for an incompatibility graph."""

from collections.abc import Generator
from heapq import heappop, heappush
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from minfsm.core.alphabet import CLASH
from minfsm.core.tree import NONE, PrefixTree

_CANDIDATES: Final = 48
_MOST_PAIRS: Final = 20_000
_PAIRS_PER_UNIT: Final = 50


@final
class Separator:
    def __init__(self, tree: PrefixTree, most_pairs: i64) -> None:
        """A search that may look at as many pairs as the tree has nodes misses nothing."""
        self.tree = tree
        self.queue = vec[i32]([0] * (2 * min(most_pairs, tree.size)))
        # After `differ` has said True: where a shortest such suffix leads from each node.
        self.first_end: i64 = NONE
        self.second_end: i64 = NONE
        # Pairs of nodes visited, ever.
        self.pairs: i64 = 0

    def differ(self, first: i64, second: i64) -> bool:
        """Whether some suffix gives different outputs after the two nodes."""
        tree, queue = self.tree, self.queue
        inputs, next_sibling = tree.input, tree.next_sibling
        if not tree.mealy and self._clash(first, second):
            return True
        queue[0], queue[1] = i32(first), i32(second)
        head: i64 = 0
        tail: i64 = 2
        while head < tail:
            one = i64(tree.first_child[i64(queue[head])])
            other = i64(tree.first_child[i64(queue[head + 1])])
            head += 2
            while one != NONE and other != NONE:
                if inputs[one] < inputs[other]:
                    one = i64(next_sibling[one])
                    continue
                if inputs[one] == inputs[other]:
                    if self._clash(one, other):
                        return True
                    if tail < len(queue):
                        queue[tail], queue[tail + 1] = i32(one), i32(other)
                        tail += 2
                other = i64(next_sibling[other])
        return False

    def _clash(self, first: i64, second: i64) -> bool:
        output = self.tree.output
        self.pairs += 1
        self.first_end, self.second_end = first, second
        return self.tree.outputs.join(i64(output[first]), i64(output[second])) == CLASH


def find_witnesses(
    tree: PrefixTree, state_of: vec[i32]
) -> Generator[int, None, tuple[list[int], list[int]]]:
    """A clique of busy nodes, at most one a state, and the nodes that show their differences.

    Where data is rich, every state has one. Failures may cost about a pass over the tree.
    """
    separator = Separator(tree, _MOST_PAIRS)
    budget = _MOST_PAIRS + 4 * int(tree.size)
    clique: list[int] = []
    shown_at: list[int] = []
    left = _busiest_nodes(tree, state_of, _CANDIDATES)
    for rank in range(_CANDIDATES):
        waiting, left = [nodes for nodes in left if rank < len(nodes)], []
        for nodes in waiting:
            before = int(separator.pairs)
            ends: list[int] = []
            for member in clique:
                if not separator.differ(nodes[rank], member):
                    budget -= int(separator.pairs) - before
                    left.append(nodes)
                    break
                ends += [separator.first_end, separator.second_end]
            else:
                clique.append(nodes[rank])
                shown_at += ends
            yield (int(separator.pairs) - before) // _PAIRS_PER_UNIT + 1
            if budget < 0:
                return clique, shown_at
    return clique, shown_at


def _busiest_nodes(tree: PrefixTree, state_of: vec[i32], count: int) -> list[list[int]]:
    """Up to `count` nodes of each state, busiest first, and the state with the busiest first."""
    weight = tree.weight
    to_beat = vec[i32]([-1] * tree.size)
    heaps: dict[int, list[tuple[int, int]]] = {}
    for node in range(tree.size):
        state = i64(state_of[node])
        if weight[node] > to_beat[state]:
            heap = heaps.setdefault(state, [])
            heappush(heap, (int(weight[node]), -int(node)))
            if len(heap) > count:
                heappop(heap)
            if len(heap) == count:
                to_beat[state] = heap[0][0]
    ranked = sorted([sorted(heap, reverse=True) for heap in heaps.values()], reverse=True)
    return [[-node for _, node in heap] for heap in ranked]
