"""A lower bound that is cheap where data is rich: one busy node a state, all incompatible."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i32

from minfsm.analysis.separation import Separator, busiest_nodes
from minfsm.analysis.task import Task, Work

_MOST_PAIRS: Final = 20_000
_PAIRS_PER_UNIT: Final = 50


def refute_by_witnesses(task: Task, state_of: vec[i32]) -> Work:
    """Grow a clique from each state's busiest node, for about the cost of a pass over the tree."""
    separator = Separator(task.tree, _MOST_PAIRS)
    budget = _MOST_PAIRS + 4 * int(task.tree.size)
    clique: list[int] = []
    shown_at: list[int] = []
    for node in busiest_nodes(task.tree, state_of):
        before = int(separator.pairs)
        ends: list[int] = []
        for member in clique:
            if not separator.differ(node, member):
                budget -= int(separator.pairs) - before
                break
            ends += [separator.first_end, separator.second_end]
        else:
            clique.append(node)
            shown_at += ends
        yield (int(separator.pairs) - before) // _PAIRS_PER_UNIT + 1
        if budget < 0:
            break
    if len(clique) > task.lower:
        task.refute(len(clique) - 1)
        task.witnesses = shown_at
