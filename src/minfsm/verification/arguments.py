"""The two arguments that a proof can make, each checked against the traces."""

from collections.abc import Iterable
from dataclasses import dataclass

from minfsm.core.alphabet import CLASH, UNKNOWN
from minfsm.verification.closure import NONE, ROOT, Closure
from minfsm.verification.proof_file import ProofFile


class Flaw(Exception):
    """The proof is well-formed, but does not hold."""

    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.line = line


def check_clique(file: ProofFile, closure: Closure) -> None:
    """Prefixes that one suffix follows with different outputs need a state each."""
    nodes = _read_prefixes(file, closure)
    if len(nodes) != file.states:
        raise Flaw(f"the clique needs {file.states:,} prefixes, not {len(nodes):,}")
    apart: list[set[int]] = [set() for _ in nodes]
    for sides in file.differences():
        seen = []
        for number, suffix, claimed in sides:
            start = _node(file, nodes, number)
            end = _follow(file, closure, start, suffix)
            # A Mealy output belongs to the step before a node, so it says nothing of the node.
            output = UNKNOWN if closure.mealy and end == start else closure.output(end)
            if output == UNKNOWN or closure.outputs.symbols[output] != claimed:
                raise Flaw(f"the traces do not show that output for prefix {number}", file.line)
            seen.append(output)
        if closure.outputs.join(*seen) != CLASH:
            raise Flaw("the two outputs do not differ", file.line)
        first, second = sorted(number for number, _, _ in sides)
        apart[second].add(first)
    for second, known in enumerate(apart):
        for first in range(second):
            if first not in known:
                raise Flaw(f"nothing shows that prefixes {first} and {second} differ")


@dataclass(slots=True)
class _Split:
    """In case i the node is in state i: one of the `states` so far or, if it fits, one more."""

    node: int
    states: int
    cases: int
    mark: int
    line: int
    settled: int = 0


def check_cases(file: ProofFile, closure: Closure) -> None:
    """In a smaller machine a prefix must be in some state, and every choice is a contradiction."""
    nodes = _read_prefixes(file, closure)
    open_splits: list[_Split] = []

    def begin(node: int, states: int) -> None:
        cases = min(states + 1, file.states - 1)
        open_splits.append(_Split(node, states, cases, closure.mark, file.line))

    def refute_up_to(split: _Split, end: int) -> None:
        for case in range(split.settled, end):
            file.check_time()
            if closure.assume(split.mark, split.node, case, split.states):
                raise Flaw(f"case {case} is no contradiction, and no split covers it", split.line)

    def finish_below(depth: int) -> None:
        while len(open_splits) > depth:
            split = open_splits.pop()
            refute_up_to(split, split.cases)

    splits = file.splits()
    first = next(splits, None)
    if first is None or first[:2] != (0, 0):
        raise Flaw("the cases must start with `split 0 0`", file.line)
    begin(_node(file, nodes, first[2]), 0)
    for depth, case, number in splits:
        node = _node(file, nodes, number)
        # This lies within a case that is already a contradiction, or that nothing opened.
        if depth > len(open_splits):
            continue
        finish_below(depth)
        if depth == 0 or not open_splits[-1].settled <= case < open_splits[-1].cases:
            raise Flaw(f"case {case} is not one that is left of the split above", file.line)
        above = open_splits[-1]
        refute_up_to(above, case)
        above.settled = case + 1
        if closure.assume(above.mark, above.node, case, above.states):
            begin(node, max(above.states, case + 1))
    finish_below(0)


def _read_prefixes(file: ProofFile, closure: Closure) -> list[int]:
    nodes: list[int] = []
    for number, after, word in file.prefixes():
        if number != len(nodes):
            raise Flaw(f"prefix {len(nodes)} must come next", file.line)
        start = ROOT if after is None else _node(file, nodes, after)
        nodes.append(_follow(file, closure, start, word))
    return nodes


def _node(file: ProofFile, nodes: list[int], number: int) -> int:
    if number >= len(nodes):
        raise Flaw(f"there is no prefix {number}", file.line)
    return nodes[number]


def _follow(file: ProofFile, closure: Closure, node: int, word: Iterable[str]) -> int:
    for symbol in word:
        node = closure.child(node, symbol)
        if node == NONE:
            raise Flaw("no trace has these inputs", file.line)
    return node
