"""Telling nodes apart by a suffix, in a tree too large for an incompatibility graph."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from minfsm.core.alphabet import CLASH
from minfsm.core.tree import NONE, PrefixTree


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


def busiest_nodes(tree: PrefixTree, state_of: vec[i32]) -> list[int]:
    """Each state's busiest node, the busiest of all first. Where data is rich, they all differ."""
    weight = tree.weight
    busiest = vec[i32]([NONE] * tree.size)
    states = vec[i32]()
    for node in range(tree.size):
        state = i64(state_of[node])
        if busiest[state] == NONE:
            states = append(states, i32(state))
            busiest[state] = i32(node)
        elif weight[node] > weight[i64(busiest[state])]:
            busiest[state] = i32(node)
    nodes = [i64(busiest[i64(named)]) for named in states]
    return [node for _, node in sorted([(-int(weight[node]), int(node)) for node in nodes])]
