"""A large clique of the incompatibility graph, whose size bounds the minimum from below.

This is Carraghan and Pardalos's search (Figure 3.2) on bit sets. As in section 3.1.1, each larger
clique buys twice the effort that it took to find; effort is counted, not clocked.
"""

from typing import Final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i32, i64, u64

from minfsm.analysis.bits import bit, count_bits, count_row
from minfsm.analysis.incompatibility import Incompatibility

_LEAST_BUDGET: Final = 20_000


def large_clique(
    graph: Incompatibility, least_budget: i64 = _LEAST_BUDGET, variant: i64 = 0
) -> vec[i32]:
    """Nodes that are incompatible in pairs. The budget is in words of bit set.

    Each `variant` but 0 shakes the order of the nodes, to find another clique.
    """
    return clique_in(graph.rows, graph.size, least_budget, variant)


def clique_in(
    rows: vec[u64], size: i64, least_budget: i64 = _LEAST_BUDGET, variant: i64 = 0
) -> vec[i32]:
    """The same for any graph whose rows are laid out like the incompatibility graph's."""
    words = (size + 63) >> 6
    degrees = [-int(count_row(rows, node, words)) for node in range(size)]
    random = Random(variant)
    keys = [degree * (1.0 + random.random() if variant else 1.0) for degree in degrees]
    by_degree = vec[i32](sorted(range(len(keys)), key=keys.__getitem__))
    deepest = i64(2 - min(degrees))
    # At each depth: the nodes joined to every chosen one, how many, and the next rank to try.
    candidates = vec[u64]([0] * (deepest * words))
    remaining = vec[i64]([0] * deepest)
    next_rank = vec[i64]([0] * deepest)
    chosen = vec[i32]([0] * deepest)
    for node in range(size):
        candidates[node >> 6] |= bit(node)
    remaining[0] = size
    best = vec[i32]()
    depth: i64 = 0
    work: i64 = 0
    budget = least_budget
    while depth >= 0 and (work < budget or depth > len(best)):
        if depth + remaining[depth] <= len(best):
            depth -= 1
            continue
        if remaining[depth] == 0:
            best = chosen[:depth]
            budget = max(budget, 3 * work)
            continue
        here = depth * words
        rank = next_rank[depth]
        node = i64(by_degree[rank])
        while not candidates[here + (node >> 6)] & bit(node):
            rank += 1
            node = i64(by_degree[rank])
        work += words + (rank - next_rank[depth]) // 4
        candidates[here + (node >> 6)] ^= bit(node)
        remaining[depth] -= 1
        chosen[depth] = i32(node)
        next_rank[depth] = next_rank[depth + 1] = rank + 1
        depth += 1
        remaining[depth] = 0
        for word in range(words):
            joined = candidates[here + word] & rows[node * words + word]
            candidates[here + words + word] = joined
            remaining[depth] += count_bits(joined)
    return best
