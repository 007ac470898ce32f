"""Making many short traces out of a few long ones.

In one long trace no two nodes have enough future in common to justify a first merge. But nodes
with the same recent past are mostly in the same state, so the stretches after them are traces
from a common start. A machine learnt from those tells the state of nearly every node.
"""

from collections import Counter
from typing import Final

from librt.random import Random
from librt.vecs import append, vec
from mypy_extensions import i32, i64

from minfsm.core.alphabet import CLASH, UNKNOWN, Alphabet
from minfsm.core.traces import RESET, Traces
from minfsm.core.tree import NONE, ROOT, PrefixTree
from minfsm.engines.merge.outline import Outline

PASTS_TRIED: Final = 12
MOST_CANDIDATES: Final = 250_000
_LONGEST_PAST: Final = 64
_LOOKAHEAD: Final = 24
# A machine that must find its place again more often than this is of no use.
_STEPS_PER_SLIP: Final = 20


def stretches(tree: PrefixTree, random: Random) -> Traces:
    """The stretches after the most telling of a few random pasts. Their number is random too."""
    count = i64(min(32 << random.randrange(5), int(tree.size) // 64 + 2))
    starts: list[int] = []
    best_share = 0.0
    for _ in range(PASTS_TRIED):
        nodes = _same_past(tree, count, random)[: 2 * count]
        agreeing = _agreeing(tree, nodes)
        if len(agreeing) > best_share * len(nodes):
            starts, best_share = agreeing, len(agreeing) / len(nodes)
    traces = Traces(tree.kind)
    traces.inputs = Alphabet(tree.inputs.symbols, tree.inputs.columns)
    traces.outputs = Alphabet(tree.outputs.symbols, tree.outputs.columns)
    length = 64 + min(tree.size, 20_000) // (2 * count)
    for start in starts:
        node = i64(start)
        traces.add_row(RESET, UNKNOWN if tree.mealy else i64(tree.output[node]), 0)
        for _ in range(length):
            node = i64(tree.first_child[node])
            if node == NONE:
                break
            traces.add_row(i64(tree.input[node]), i64(tree.output[node]), 0)
    return traces


def _same_past(tree: PrefixTree, count: i64, random: Random) -> list[int]:
    """At least `count` nodes. Rare steps are as likely as common ones, since they tell more."""
    nodes = vec[i32](range(min(tree.size, MOST_CANDIDATES)))
    earlier = nodes[:]
    for _ in range(_LONGEST_PAST):
        groups: dict[int, int] = {}
        for node in earlier:
            if node != ROOT:
                step = _step(tree, i64(node))
                groups[step] = groups.get(step, 0) + 1
        large = [step for step, size in groups.items() if size >= count]
        if not large:
            break
        chosen = large[random.randrange(len(large))]
        kept, before = vec[i32](), vec[i32]()
        for index in range(len(nodes)):
            at = i64(earlier[index])
            if at != ROOT and _step(tree, at) == chosen:
                kept, before = append(kept, nodes[index]), append(before, tree.parent[at])
        nodes, earlier = kept, before
    return [int(node) for node in nodes]


def _step(tree: PrefixTree, node: i64) -> int:
    return int(i64(tree.input[node]) << 31 | (i64(tree.output[node]) + 1))


def _agreeing(tree: PrefixTree, starts: list[int]) -> list[int]:
    """Those that side with the majority for as long as they share their inputs with others."""
    dissenting: set[int] = set()
    pending = [([(start, start) for start in starts], 0)]
    while pending:
        group, depth = pending.pop()
        branches: dict[int, list[tuple[int, int]]] = {}
        for start, node in group:
            if (child := int(tree.first_child[node])) != NONE:
                branches.setdefault(tree.input[child], []).append((start, child))
        for branch in branches.values():
            outputs = [int(tree.output[node]) for _, node in branch]
            votes = Counter([output for output in outputs if output != UNKNOWN]).most_common(1)
            for index, output in enumerate(outputs):
                if votes and tree.outputs.join(votes[0][0], output) == CLASH:
                    dissenting.add(branch[index][0])
            branch = [pair for pair in branch if pair[0] not in dissenting]
            if len(branch) > 1 and depth < _LONGEST_PAST:
                pending.append((branch, depth + 1))
    return [start for start in starts if start not in dissenting]


def locate(tree: PrefixTree, machine: Outline) -> vec[i32]:
    """Each node's state in the machine, NONE where that is unclear; empty if it fits badly."""
    hints = vec[i32]([NONE] * tree.size)
    slips: i64 = 0
    for node in range(tree.size):
        if node != ROOT and hints[i64(tree.parent[node])] != NONE:
            edge = _edge(tree, machine, i64(hints[i64(tree.parent[node])]), node)
            if edge != NONE and _fits(tree, machine, edge, node):
                hints[node] = machine.target[edge]
                continue
        slips += 1
        if slips > 100 + node // _STEPS_PER_SLIP:
            return vec[i32]()
        most: i64 = -1
        for state in range(machine.states):
            fitting = _steps_fitting(tree, machine, state, node)
            if fitting > most:
                most = fitting
                hints[node] = i32(state)
            elif fitting == most and node != ROOT:
                hints[node] = NONE
        if most < _LOOKAHEAD:
            hints[node] = NONE
    return hints


def _edge(tree: PrefixTree, machine: Outline, state: i64, node: i64) -> i64:
    return i64(machine.transition[state * machine.inputs + i64(tree.input[node])])


def _fits(tree: PrefixTree, machine: Outline, edge: i64, node: i64) -> bool:
    return tree.outputs.join(i64(machine.output[edge]), i64(tree.output[node])) != CLASH


def _steps_fitting(tree: PrefixTree, machine: Outline, state: i64, node: i64) -> i64:
    for steps in range(i64(_LOOKAHEAD)):
        node = i64(tree.first_child[node])
        edge = NONE if node == NONE else _edge(tree, machine, state, node)
        if edge == NONE or not _fits(tree, machine, edge, node):
            return steps
        state = i64(machine.target[edge])
    return _LOOKAHEAD
