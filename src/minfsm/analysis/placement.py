"""Where a machine that fits a tree puts the tree's nodes."""

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from minfsm.core.alphabet import UNKNOWN, Alphabet
from minfsm.core.machine import Machine
from minfsm.core.tree import NONE, ROOT, PrefixTree


def states_of(machine: Machine, tree: PrefixTree) -> vec[i32]:
    """The state that each node's prefix reaches."""
    symbols, rows = tree.inputs.symbols, machine.rows
    target = vec[i32]([step.target for step in machine.transitions])
    state_of = vec[i32]([0] * tree.size)
    for node in range(i64(1), tree.size):
        source = state_of[i64(tree.parent[node])]
        state_of[node] = target[rows[source][symbols[tree.input[node]]]]
    return state_of


def first_nodes(tree: PrefixTree, state_of: vec[i32], states: i64) -> list[int]:
    """For each state, the shortest observed prefix that reaches it."""
    first = vec[i32]([NONE] * states)
    for node in tree.breadth_first():
        if first[i64(state_of[i64(node)])] == NONE:
            first[i64(state_of[i64(node)])] = node
    return [int(node) for node in first]


def count_passages(
    tree: PrefixTree, state_of: vec[i32], states: i64, longest: i64
) -> dict[int, int]:
    """How many observed outputs came right after each state and word of up to `longest` inputs.

    A passage's key starts as `states + state`, and takes each input as a further digit.
    """
    base = max(2, len(tree.inputs.symbols))
    counts: dict[int, int] = {}
    for end in range(tree.size):
        if tree.output[end] == UNKNOWN:
            continue
        node, word, scale = end, 0, 1
        for _ in range(longest):
            if node == ROOT:
                break
            word += scale * int(tree.input[node])
            scale *= base
            node = i64(tree.parent[node])
            key = int(states + i64(state_of[node])) * scale + word
            counts[key] = counts.get(key, 0) + 1
    return counts


def with_leaves(tree: PrefixTree, leaves: list[tuple[int, int, int]]) -> PrefixTree:
    """A copy with more nodes at its end, each given by its parent, input and output.

    One input beyond the tree's own may be used. Parents still precede their children, which is
    all of the preorder that folding and the incompatibility graph need.
    """
    inputs = Alphabet(tree.inputs.symbols)
    inputs.code(max(inputs.symbols) + "'")
    parent, edge_input, output, weight = (
        tree.parent[:],
        tree.input[:],
        tree.output[:],
        tree.weight[:],
    )
    for source, symbol, shown in leaves:
        parent, edge_input = append(parent, i32(source)), append(edge_input, i32(symbol))
        output, weight = append(output, i32(shown)), append(weight, 1)
    return PrefixTree(tree.kind, inputs, tree.outputs, parent, edge_input, output, weight)


def renumbered(state_of: vec[i32], nodes: i64) -> list[int]:
    """The states of the first nodes, numbered in order of appearance."""
    number: dict[int, int] = {}
    return [number.setdefault(state_of[node], len(number)) for node in range(nodes)]
