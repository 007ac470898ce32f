"""A lower bound that is cheap where data is rich: one busy node a state, all incompatible."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from minfsm.analysis.task import Task, Work
from minfsm.core.alphabet import CLASH
from minfsm.core.tree import NONE, PrefixTree

_MOST_PAIRS: Final = 20_000
_PAIRS_PER_UNIT: Final = 50


def refute_by_witnesses(task: Task, state_of: vec[i32]) -> Work:
    """Grow a clique from each state's busiest node, for about the cost of a pass over the tree."""
    tree = task.tree
    queue = vec[i32]([0] * (2 * min(_MOST_PAIRS, tree.size)))
    budget = 20_000 + 4 * int(tree.size)
    clique: list[int] = []
    for node in _busiest_nodes(tree, state_of):
        spent = 0
        for member in clique:
            apart, pairs = _differ(tree, node, member, queue)
            spent += pairs
            if not apart:
                break
        else:
            clique.append(node)
            task.refute(len(clique) - 1)
            budget += spent
        budget -= spent
        yield spent // _PAIRS_PER_UNIT + 1
        if budget < 0:
            return


def _busiest_nodes(tree: PrefixTree, state_of: vec[i32]) -> list[int]:
    """Each state's busiest node, the busiest of all first."""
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


def _differ(tree: PrefixTree, first: i64, second: i64, queue: vec[i32]) -> tuple[bool, int]:
    """Whether a short suffix tells two nodes apart, and how many pairs of nodes were seen."""
    output, inputs, next_sibling = tree.output, tree.input, tree.next_sibling
    if not tree.mealy and tree.outputs.join(i64(output[first]), i64(output[second])) == CLASH:
        return True, 1
    queue[0], queue[1] = i32(first), i32(second)
    head: i64 = 0
    tail: i64 = 2
    while head < tail:
        one, other = i64(tree.first_child[i64(queue[head])]), i64(queue[head + 1])
        other = i64(tree.first_child[other])
        head += 2
        while one != NONE and other != NONE:
            if inputs[one] < inputs[other]:
                one = i64(next_sibling[one])
                continue
            if inputs[one] == inputs[other]:
                if tree.outputs.join(i64(output[one]), i64(output[other])) == CLASH:
                    return True, tail // 2
                if tail < len(queue):
                    queue[tail], queue[tail + 1] = i32(one), i32(other)
                    tail += 2
            other = i64(next_sibling[other])
    return False, tail // 2
