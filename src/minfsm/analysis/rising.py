"""Oliveira and Edwards's general algorithm (Figure 3.3), which their two engines share."""

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, NamedTuple

from minfsm.analysis.clique import large_clique
from minfsm.analysis.incompatibility import Incompatibility
from minfsm.analysis.sampling import Part
from minfsm.analysis.task import Task, Work
from minfsm.core.tree import PrefixTree
from minfsm.core.wording import counted

if TYPE_CHECKING:
    from librt.vecs import vec
    from mypy_extensions import i32

_MOST_GRAPH_NODES = 4096
# Outputs with unspecified fields are compared as text, each pair once.
_MOST_PARTIAL_OUTPUTS = 200


class Specification(NamedTuple):
    """The tree, and the incompatibility graph and a clique of as much of it as is cheap."""

    tree: PrefixTree
    part: Part
    graph: Incompatibility
    clique: "vec[i32]"
    """Nodes of the part, like the graph's."""


Attempt = Generator[int, None, "vec[i32] | None"]
"""Work that ends with a node-to-state mapping, or with None if none of that size exists."""


def find_smallest_machine(
    task: Task, find_machine: Callable[[Specification, int], Attempt]
) -> Work:
    """Try each size in turn, from the clique's up, until one has a machine."""
    tree = task.tree
    costly_outputs = tree.outputs.partial and len(tree.outputs) > _MOST_PARTIAL_OUTPUTS
    part = Part(tree, _MOST_PARTIAL_OUTPUTS if costly_outputs else _MOST_GRAPH_NODES)
    graph = Incompatibility(part.tree)
    specification = Specification(tree, part, graph, large_clique(graph))
    task.stats["clique"] = len(specification.clique)
    task.refute(len(specification.clique) - 1)
    yield graph.size * graph.words // 100
    while task.lower <= (task.options.max_states or task.lower):
        size = task.lower
        task.activity = f"trying {counted(size, 'state')}"
        mapping = yield from find_machine(specification, size)
        if mapping is not None:
            task.offer(mapping)
            return
        task.refute(size)
