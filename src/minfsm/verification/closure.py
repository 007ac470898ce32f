"""The traces' prefixes, and what follows from assuming that some of them share a state.

Prefixes that share a state form a class. Three rules are all that a proof relies on: a class has
one successor per input, one output per observation, and is at most one of the numbered states.
A node is a prefix, and also the edge that leads to it from the prefix one input shorter.
"""

from collections.abc import Sequence
from typing import Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i32, i64

from minfsm.core.alphabet import CLASH, Alphabet
from minfsm.core.columns import Column
from minfsm.core.traces import RESET, Traces

ROOT: Final = 0
NONE: Final = -1

# A node's fields. NONE is also the code of an unknown output.
_MERGED_INTO: Final = 0
_SIZE: Final = 1
_STATE: Final = 2
_OUTPUT: Final = 3  # of the edge in a Mealy machine, and of the class otherwise
_INPUT: Final = 4
_FIRST_EDGE: Final = 5
_NEXT_EDGE: Final = 6
_FIELDS: Final = 7


@final
class Closure:
    def __init__(self, traces: Traces, output_columns: Sequence[Column]) -> None:
        self.mealy = traces.kind == "mealy"
        self.inputs = traces.inputs.codes
        self.outputs = Alphabet(traces.outputs.symbols, output_columns)
        self.children: dict[int, int] = {}
        self.fields = vec[i32]()
        # Pairs of a position in `fields` and its old value, up to `mark`.
        self.trail = vec[i64]([0, 0])
        self.mark: i64 = 0
        # The node that first stood for each numbered state.
        self.founder: dict[int, int] = {}
        # Pairs of nodes that must share a state.
        self.queue = vec[i64]([0, 0])
        self._read(traces)

    def child(self, node: i64, symbol: str) -> i64:
        if symbol not in self.inputs:
            return NONE
        return self.children.get(node * len(self.inputs) + self.inputs[symbol], NONE)

    def output(self, node: i64) -> i64:
        return self._get(node, _OUTPUT)

    def assume(self, mark: i64, node: i64, state: i64, states: i64) -> bool:
        """Go back to the mark and put the node in a state. False if that is a contradiction.

        The states before `states` are in use, and any other is new.
        """
        while self.mark > mark:
            self.mark -= 2
            self.fields[self.trail[self.mark]] = i32(self.trail[self.mark + 1])
        if state < states:
            return self._merge(self.founder[state], node)
        if self._get(self._class_of(node), _STATE) != NONE:
            return False
        self._set(self._class_of(node), _STATE, state)
        self.founder[state] = node
        return True

    def _merge(self, first: i64, second: i64) -> bool:
        self.queue[0], self.queue[1] = first, second
        head: i64 = 0
        tail: i64 = 2
        while head < tail:
            kept, gone = self._class_of(self.queue[head]), self._class_of(self.queue[head + 1])
            head += 2
            if kept == gone:
                continue
            if self._get(kept, _SIZE) < self._get(gone, _SIZE):
                kept, gone = gone, kept
            if not (self.mealy or self._share_output(kept, gone)):
                return False
            if self._get(gone, _STATE) != NONE:
                if self._get(kept, _STATE) != NONE:
                    return False
                self._set(kept, _STATE, self._get(gone, _STATE))
            self._set(gone, _MERGED_INTO, kept)
            self._set(kept, _SIZE, self._get(kept, _SIZE) + self._get(gone, _SIZE))
            edge = self._get(gone, _FIRST_EDGE)
            while edge != NONE:
                following = self._get(edge, _NEXT_EDGE)
                twin = self._edge(kept, self._get(edge, _INPUT))
                if twin == NONE:
                    self._set(edge, _NEXT_EDGE, self._get(kept, _FIRST_EDGE))
                    self._set(kept, _FIRST_EDGE, edge)
                elif self.mealy and not self._share_output(twin, edge):
                    return False
                else:
                    if tail == len(self.queue):
                        self.queue = extend(self.queue, self.queue[:])
                    self.queue[tail], self.queue[tail + 1] = twin, edge
                    tail += 2
                edge = following
        return True

    def _share_output(self, kept: i64, gone: i64) -> bool:
        joined = self.outputs.join(self.output(kept), self.output(gone))
        if joined != CLASH and joined != self.output(kept):
            self._set(kept, _OUTPUT, joined)
        return joined != CLASH

    def _class_of(self, node: i64) -> i64:
        while self._get(node, _MERGED_INTO) != NONE:
            node = self._get(node, _MERGED_INTO)
        return node

    def _edge(self, node: i64, symbol: i64) -> i64:
        edge = self._get(node, _FIRST_EDGE)
        while edge != NONE and self._get(edge, _INPUT) != symbol:
            edge = self._get(edge, _NEXT_EDGE)
        return edge

    def _get(self, node: i64, field: i64) -> i64:
        return i64(self.fields[node * _FIELDS + field])

    def _set(self, node: i64, field: i64, value: i64) -> None:
        if self.mark == len(self.trail):
            self.trail = extend(self.trail, self.trail[:])
        at = node * _FIELDS + field
        self.trail[self.mark], self.trail[self.mark + 1] = at, i64(self.fields[at])
        self.mark += 2
        self.fields[at] = i32(value)

    def _read(self, traces: Traces) -> None:
        node = self._add_node(NONE)
        for row in range(len(traces.input)):
            symbol = i64(traces.input[row])
            if symbol == RESET:
                node = ROOT
            else:
                parent, fresh = node, len(self.children) + 1
                node = self.children.setdefault(parent * len(self.inputs) + symbol, fresh)
                if node == fresh:
                    self._add_node(symbol)
                    self._set(node, _NEXT_EDGE, self._get(parent, _FIRST_EDGE))
                    self._set(parent, _FIRST_EDGE, node)
            # Leaving out an observation that contradicts another can only weaken a proof.
            joined = self.outputs.join(self.output(node), i64(traces.output[row]))
            if joined != CLASH:
                self._set(node, _OUTPUT, joined)
            self.mark = 0

    def _add_node(self, symbol: i64) -> i64:
        node = len(self.fields) // _FIELDS
        for _ in range(_FIELDS):
            self.fields = append(self.fields, NONE)
        self._set(node, _SIZE, 1)
        self._set(node, _INPUT, symbol)
        return node
