"""Which inputs to record next: short words that promise the most information per step.

A step is worth something for two reasons. Its output may tell the candidate machines apart. And
it may end a passage, a state and a few inputs, that the traces have seldom or never shown: that
is how a missing transition is filled in, and how a state that is really two comes to light.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nlargest, nsmallest
from itertools import combinations, islice, product
from math import log2
from typing import NamedTuple

from minfsm.analysis.equivalence import compare
from minfsm.analysis.placement import count_passages, first_nodes, states_of
from minfsm.core.alphabet import UNKNOWN
from minfsm.core.kinds import Output
from minfsm.core.machine import Machine
from minfsm.core.tree import NONE, ROOT, PrefixTree

# Few words a round take the fewest steps in all, since each round knows more than the last.
_MOST_DISPUTING_WORDS = 2
_LEAST_WORDS = 2
_MOST_CANDIDATES = 48
# Passages are as long as keeps those from one state below this number.
_PASSAGES_PER_STATE = 64
# Against 1 for a bit of information about the candidates; each further input multiplies it.
_NEW_PASSAGE = 0.3
_LONGER_PASSAGE = 0.45
# Starting a trace is counted as this many steps.
_RESET_COST = 3
# A word is one of a few promising starts, extended by a beam search.
_STARTS = 8
_MOST_EXTENSION = 12
_BEAM_STEPS = 16
_MOST_INPUTS_TRIED = 64
_MOST_TRANSITIONS_RANKED = 200_000
_MOST_PAIRS_COMPARED = 100
_NODES_SAMPLED = 2_000

_Group = list[tuple[Machine, int, Output]]
"""Candidates that nothing has told apart yet, each with its state, or NONE, and last output."""


class _Probe(NamedTuple):
    """A word in the making, and where it has led."""

    word: tuple[int, ...]
    node: int
    state: int
    groups: list[_Group]
    gain: float
    passages: tuple[int, ...] = ()
    """The keys of those that end here, shortest first; NONE where the state was unknown."""
    shown: tuple[int, ...] = ()
    """Where every step has an output: the passages that all of them end."""

    def score(self) -> float:
        return self.gain / (len(self.word) + _RESET_COST)


def suggest(machines: Sequence[Machine], tree: PrefixTree) -> tuple[tuple[str, ...], ...]:
    """Words that tell the machines apart, and at least one for what has the least data."""
    if not tree.inputs.symbols:
        return ()
    planner = _Planner(machines, tree)
    for _ in range(_MOST_DISPUTING_WORDS):
        if starts := list(islice(planner.disputed(), _STARTS)):
            planner.add_best(starts)
    for _ in range(max(1, _LEAST_WORDS - len(planner.words))):
        planner.add_best(planner.least_seen())
    return tuple(tuple(tree.inputs.symbols[code] for code in word) for word in planner.words)


class _Planner:
    def __init__(self, machines: Sequence[Machine], tree: PrefixTree) -> None:
        self.words: list[tuple[int, ...]] = []
        self._tree, self._machine = tree, machines[0]
        candidates = machines[:: 1 + (len(machines) - 1) // _MOST_CANDIDATES]
        self._candidates = len(candidates)
        self._groups = [list(candidates)]
        self._base = max(2, len(tree.inputs.symbols))
        longest = max(2, int(log2(_PASSAGES_PER_STATE) / log2(self._base)))
        self._worth = [_NEW_PASSAGE * _LONGER_PASSAGE**extra for extra in range(longest)]
        state_of = states_of(self._machine, tree)
        self._names = first_nodes(tree, state_of, self._machine.states)
        self._seen = Counter(count_passages(tree, state_of, self._machine.states, longest))
        common = Counter(map(int, tree.input[1:_NODES_SAMPLED])).most_common(_MOST_INPUTS_TRIED)
        self._inputs = sorted(code for code, _ in common)
        self._every_step = _shows_inner_outputs(tree)

    def disputed(self) -> Iterator[Sequence[str]]:
        """Shortest words on which two candidates of one group disagree."""
        groups = sorted(self._groups, key=len, reverse=True)
        pairs = (pair for group in groups for pair in combinations(group, 2))
        for first, second in islice(pairs, _MOST_PAIRS_COMPARED):
            difference = compare(first, second).difference
            if difference and self._tree.inputs.codes.keys() >= set(difference.input):
                yield difference.input

    def least_seen(self) -> list[Sequence[str]]:
        """Words that end in the transitions with the least data, missing ones first."""
        tree, states, symbols = self._tree, self._machine.states, self._tree.inputs.symbols
        moves = islice(product(range(states), range(len(symbols))), _MOST_TRANSITIONS_RANKED)
        rare = nsmallest(_STARTS, moves, lambda m: self._seen[(states + m[0]) * self._base + m[1]])
        starts = [(self._names[state], code) for state, code in rare]
        # A shortest word that is not yet recorded is among them, so one always promises something.
        steps = product(map(int, tree.breadth_first()[:_NODES_SAMPLED]), self._inputs)
        starts += islice((step for step in steps if tree.child(*step) == NONE), 1)
        return [[*tree.word(node), symbols[code]] for node, code in starts]

    def add_best(self, starts: list[Sequence[str]]) -> None:
        beam = [self._walk(start) for start in dict.fromkeys(map(tuple, starts))]
        tried = list(beam)
        for _ in range(_MOST_EXTENSION):
            steps = (self._step(probe, code) for probe in beam for code in self._inputs)
            beam = nlargest(1 + _BEAM_STEPS // len(self._inputs), steps, _Probe.score)
            tried += beam
        best = max((p for p in tried if p.word not in self.words), key=_Probe.score, default=None)
        if best and best.gain:
            self.words.append(best.word)
            self._seen.update(best.shown or best.passages)
            groups, _ = self._observe(best.groups)
            self._groups = [[machine for machine, _, _ in group] for group in groups]

    def _walk(self, word: Sequence[str]) -> _Probe:
        groups = [[(m, 0, m.state_outputs[0]) for m in group] for group in self._groups]
        observed, gain = self._observe(groups)
        probe = _Probe((), ROOT, 0, observed if self._every_step else groups, gain)
        for symbol in word:
            probe = self._step(probe, self._tree.inputs.codes[symbol])
        return probe

    def _step(self, probe: _Probe, code: int) -> _Probe:
        tree, symbol = self._tree, self._tree.inputs.symbols[code]
        node = NONE if probe.node == NONE else tree.child(probe.node, code)
        state = _move(self._machine, probe.state, symbol)[1]
        begun = NONE if probe.state == NONE else self._machine.states + probe.state
        keys = (begun, *probe.passages)[: len(self._worth)]
        passages = tuple(NONE if key == NONE else key * self._base + code for key in keys)
        groups = [[_move(m, at, symbol) for m, at, _ in group] for group in probe.groups]
        observed, gain = self._observe(groups)
        if node == NONE or tree.output[node] == UNKNOWN:
            for key, worth in zip(passages, self._worth, strict=False):
                if key != NONE:
                    gain += worth / (1 + self._seen[key] + probe.shown.count(key)) ** 2
        word = (*probe.word, code)
        if not self._every_step:
            return _Probe(word, node, state, groups, gain, passages)
        shown = probe.shown + passages
        return _Probe(word, node, state, observed, probe.gain + gain, passages, shown)

    def _observe(self, groups: list[_Group]) -> tuple[list[_Group], float]:
        """Part the groups by their last outputs, and count the bits that this is expected to give.

        Candidates that do not know the output stay with the most.
        """
        parted: list[_Group] = []
        bits = 0.0
        for group in groups:
            by_output: dict[Output, _Group] = {}
            for member in group:
                by_output.setdefault(member[2], []).append(member)
            unsure = by_output.pop(None, [])
            parts = sorted(by_output.values(), key=len) or [[]]
            sure = len(group) - len(unsure)
            bits += sum(len(part) * log2(sure / len(part)) for part in parts if part)
            parts[-1] += unsure
            parted += (part for part in parts if len(part) > 1)
        return parted, bits / self._candidates


def _move(machine: Machine, state: int, symbol: str) -> tuple[Machine, int, Output]:
    step = None if state == NONE else machine.step(state, symbol)
    return (machine, step.target, machine.output_of(step)) if step else (machine, NONE, None)


def _shows_inner_outputs(tree: PrefixTree) -> bool:
    """Whether some output was seen where no trace ends. If not, only a word's last one counts."""
    for node in range(1, min(tree.size, _NODES_SAMPLED)):
        going_on, child = 0, int(tree.first_child[node])
        while child != NONE:
            going_on += tree.weight[child]
            child = int(tree.next_sibling[child])
        if going_on == tree.weight[node] and tree.output[node] != UNKNOWN:
            return True
    return False
