"""Oliveira and Edwards's general algorithm (Figure 3.3), which their two engines share."""

from collections.abc import Callable, Generator, Iterable
from typing import NamedTuple

from librt.vecs import vec
from mypy_extensions import i32

from minfsm.analysis.clique import large_clique
from minfsm.analysis.incompatibility import Incompatibility
from minfsm.analysis.sampling import Part
from minfsm.analysis.task import Task, Work
from minfsm.core.tree import PrefixTree
from minfsm.core.wording import counted


class Specification(NamedTuple):
    """The tree, and the incompatibility graph and a clique of as much of it as is cheap."""

    tree: PrefixTree
    part: Part
    graph: Incompatibility
    clique: vec[i32]
    """Nodes of the part, like the graph's."""


Attempt = Generator[int, None, Iterable[int] | None]
"""Work that ends with a node-to-state mapping, or with None if none of that size exists."""


def find_smallest_machine(
    task: Task,
    find_machine: Callable[[Specification, int], Attempt],
    graph_nodes: int,
    clique_budget: int,
) -> Work:
    """Try each size in turn, from the clique's up, until one has a machine.

    The graph covers at most `graph_nodes` nodes, and the budget is `large_clique`'s least.
    """
    tree = task.tree
    part = Part(tree, graph_nodes)
    graph = Incompatibility(part.tree)
    specification = Specification(tree, part, graph, large_clique(graph, clique_budget))
    task.stats["clique"] = len(specification.clique)
    task.refute(len(specification.clique) - 1)
    yield graph.size * graph.words // 100
    while task.lower <= (task.options.max_states or task.lower):
        size = task.lower
        task.activity = f"trying {counted(size, 'state')}"
        mapping = yield from find_machine(specification, size)
        if mapping is not None:
            task.offer(vec[i32](mapping))
            return
        task.refute(size)
        yield 1
