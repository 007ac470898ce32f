"""Writing a proof, in the format of docs/proofs.md. The checker has its own reader."""

import json
from collections.abc import Iterable, Iterator, Sequence

from minfsm.core.tree import ROOT, PrefixTree

# A longer prefix is written as an extension of an earlier one, so that the file stays linear.
_LONGEST_IN_FULL = 24

_CLIQUE = """\
# Each two of these prefixes are followed, in the traces, by the same inputs and then by
# different outputs. So no two of them can lead to the same state.
"""
_CASES = """\
# Suppose that fewer states will do. `split DEPTH CASE N` stands in one case of the split above
# it, and tries prefix N in each state so far and in a new one. Every case with no split of its
# own contradicts the traces.
"""


class ProofText:
    def __init__(self, tree: PrefixTree, states: int) -> None:
        self._tree = tree
        self._states = states
        self._quoted = [_quote(symbol) for symbol in tree.inputs.symbols]
        self._number: dict[int, int] = {}

    def begin_clique(self, nodes: Iterable[int]) -> Iterator[str]:
        return self._begin("clique", _CLIQUE, nodes)

    def difference(self, nodes: tuple[int, int], ends: tuple[int, int]) -> str:
        """One suffix leads from the two nodes to the two ends, whose outputs clash."""
        tree = self._tree
        suffix, node = [], ends[0]
        while node != nodes[0]:
            suffix.append(f" {self._quoted[tree.input[node]]}")
            node = tree.parent[node]
        first, second = (_quote(tree.outputs.symbols[tree.output[end]]) for end in ends)
        pair = f"{self._number[nodes[0]]} {self._number[nodes[1]]}"
        return f"differ {pair} on{''.join(reversed(suffix))}: {first} {second}\n"

    def cases(self, splits: Sequence[int]) -> Iterator[str]:
        """`splits` has three numbers for each: its depth, the case that it is in, and its node."""
        yield from self._begin("cases", _CASES, set(splits[2::3]))
        numbers = iter(splits)
        for depth, case, node in zip(numbers, numbers, numbers, strict=True):
            yield f"split {depth} {case} {self._number[node]}\n"

    def _begin(self, method: str, explanation: str, nodes: Iterable[int]) -> Iterator[str]:
        claim = f"at least {self._states} state{'s' * (self._states != 1)} by {method}"
        yield f"minfsm proof 1\n{claim}\n\n{explanation}\n"
        # In preorder, so that a prefix comes after those that it extends.
        for node in sorted(nodes):
            yield self._prefix(node)
            self._number[node] = len(self._number)
        yield "\n"

    def _prefix(self, node: int) -> str:
        tree = self._tree
        word: list[str] = []
        while node != ROOT and not (len(word) >= _LONGEST_IN_FULL and node in self._number):
            word.append(f" {self._quoted[tree.input[node]]}")
            node = tree.parent[node]
        after = "" if node == ROOT else f" after {self._number[node]}"
        return f"prefix {len(self._number)}{after}:{''.join(reversed(word))}\n"


def _quote(symbol: str) -> str:
    return json.dumps(symbol, ensure_ascii=not symbol.isprintable())
