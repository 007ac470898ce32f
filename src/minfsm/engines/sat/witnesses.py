"""Why nodes are incompatible: groups of nodes that answer one word in different ways.

A group stands for every incompatible pair in it, at a cost that is linear in its nodes.
"""

from collections.abc import Iterator

from minfsm.core.alphabet import UNKNOWN
from minfsm.core.columns import to_fields
from minfsm.core.tree import ROOT, PrefixTree

Answers = dict[str, list[int]]
"""For one word and one field of the last output: the nodes from which each value was seen."""


def disagreements(tree: PrefixTree, longest: int) -> Iterator[Answers]:
    """The groups for a state's own outputs, then those for ever longer words.

    Each field of an output takes a share of the `longest` steps that words may have.
    """
    groups = _observations(tree)
    lengths = max(1, longest // max(1, len(groups)))
    for length in range(lengths):
        if tree.mealy or length:
            groups = [longer for group in groups for longer in _one_step_earlier(tree, group)]
        groups = [group for group in groups if len(group) > 1]
        yield from groups


def _observations(tree: PrefixTree) -> list[Answers]:
    outputs = tree.outputs
    nodes_with: dict[int, list[int]] = {}
    for node, code in enumerate(tree.output):
        if code != UNKNOWN:
            nodes_with.setdefault(code, []).append(node)
    by_field: dict[int, Answers] = {}
    for output, nodes in nodes_with.items():
        symbol = outputs.symbols[output]
        fields = to_fields(symbol, outputs.columns) if outputs.partial else [symbol]
        for field, value in enumerate(fields):
            if value is not None:
                by_field.setdefault(field, {}).setdefault(value, []).extend(nodes)
    return [group for group in by_field.values() if len(group) > 1]


def _one_step_earlier(tree: PrefixTree, group: Answers) -> list[Answers]:
    by_input: dict[int, Answers] = {}
    for value, nodes in group.items():
        for node in nodes:
            if node != ROOT:
                answers = by_input.setdefault(tree.input[node], {})
                answers.setdefault(value, []).append(tree.parent[node])
    return list(by_input.values())
