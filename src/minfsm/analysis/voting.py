"""Observations that may be wrong, as votes on the output of whichever slot they fall in."""

from math import lgamma, log
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from minfsm.analysis.mapping import Quotient
from minfsm.core.alphabet import CLASH, UNKNOWN
from minfsm.core.growing import build_shape
from minfsm.core.machine import Machine
from minfsm.core.traces import Traces
from minfsm.core.tree import ROOT, PrefixTree

_OUTPUT_BITS: Final = 31
_PRICE_OF_PATTERN: Final = 2.0


@final
class Votes:
    """A prefix tree in which each node shows the output that leads among its observations."""

    def __init__(self, traces: Traces) -> None:
        tree, node_of_row = build_shape(traces)
        self.tree = tree
        # By how many votes a node's output leads (Boyer and Moore's majority vote).
        self.margins = margins = vec[i32]([0] * tree.size)
        self.agreeing = vec[i32]([0] * tree.size)
        # The observations that contradict their own node's output.
        self.dissent_node = vec[i32]()
        self.dissent_output = vec[i32]()
        self.observations: i64 = 0
        seen, output = traces.output, tree.output
        for row in range(len(seen)):
            if seen[row] != UNKNOWN:
                node = i64(node_of_row[row])
                leading = i64(output[node]) if margins[node] else UNKNOWN
                joined = tree.outputs.join(leading, i64(seen[row]))
                if joined == CLASH:
                    margins[node] -= 1
                else:
                    output[node] = i32(joined)
                    margins[node] += 1
        for row in range(len(seen)):
            if seen[row] != UNKNOWN:
                node = i64(node_of_row[row])
                self.observations += 1
                if tree.outputs.join(i64(output[node]), i64(seen[row])) == i64(output[node]):
                    self.agreeing[node] += 1
                else:
                    self.dissent_node = append(self.dissent_node, i32(node))
                    self.dissent_output = append(self.dissent_output, seen[row])

    @property
    def dissenting(self) -> i64:
        """If there are none, the traces do not contradict each other."""
        return len(self.dissent_node)

    def outvoted(self, state_of: vec[i32]) -> int:
        """How many observations lose the vote when the nodes are grouped like this."""
        return sum(self._elect(self._tally(state_of))[1].values())

    def pattern_in_errors(self, state_of: vec[i32]) -> float:
        """Nats saved by expecting errors where others were: about 0 if they fall at random."""
        tally = self._tally(state_of)
        errors = self._elect(tally)[1]
        share = dict.fromkeys(errors, 0.0)
        for key, count in tally.items():
            if key >> _OUTPUT_BITS in share:
                share[key >> _OUTPUT_BITS] += count / int(self.observations)
        best = 0.0
        # A Chinese restaurant process over the slots, at each of a few concentrations.
        for doubt in (1.0, 4.0, 16.0, 64.0, 256.0):
            saved = lgamma(doubt) - lgamma(doubt + sum(errors.values())) - _PRICE_OF_PATTERN
            for slot, count in errors.items():
                saved += lgamma(doubt * share[slot] + count) - lgamma(doubt * share[slot])
                saved -= count * log(share[slot])
            best = max(best, saved)
        return best

    def machine(self, state_of: vec[i32]) -> Machine:
        """The machine with these states, and the outputs that win their votes."""
        tree, winners = self.tree, self._elect(self._tally(state_of))[0]
        output = vec[i32]([UNKNOWN] * tree.size)
        for node in range(tree.size):
            if tree.output[node] != UNKNOWN:
                output[node] = i32(winners[self._slot(state_of, node)])
        corrected = PrefixTree(
            tree.kind, tree.inputs, tree.outputs, tree.parent, tree.input, output, tree.weight
        )
        corrected.clocking = tree.clocking
        return Quotient(corrected, state_of).machine()

    def _tally(self, state_of: vec[i32]) -> dict[int, int]:
        """The votes for each slot and output, packed into one key."""
        tree = self.tree
        tally: dict[int, int] = {}
        for node in range(tree.size):
            if tree.output[node] != UNKNOWN:
                key = self._slot(state_of, node) << _OUTPUT_BITS | int(tree.output[node])
                tally[key] = tally.get(key, 0) + int(self.agreeing[node])
        for index in range(self.dissenting):
            key = self._slot(state_of, i64(self.dissent_node[index])) << _OUTPUT_BITS
            key |= int(self.dissent_output[index])
            tally[key] = tally.get(key, 0) + 1
        return tally

    def _elect(self, tally: dict[int, int]) -> tuple[dict[int, int], dict[int, int]]:
        """Each slot's output, and the number of votes lost in each slot that has any."""
        winners: dict[int, int] = {}
        errors: dict[int, int] = {}
        for key in sorted(tally, key=tally.__getitem__, reverse=True):
            slot, output = key >> _OUTPUT_BITS, key & ((1 << _OUTPUT_BITS) - 1)
            joined = self.tree.outputs.join(winners.get(slot, UNKNOWN), output)
            if joined == CLASH:
                errors[slot] = errors.get(slot, 0) + tally[key]
            else:
                winners[slot] = joined
        return winners, errors

    def _slot(self, state_of: vec[i32], node: i64) -> int:
        tree = self.tree
        if not tree.mealy:
            return int(state_of[node])
        if node == ROOT:
            return -1
        source = int(state_of[i64(tree.parent[node])])
        return source * len(tree.inputs.symbols) + int(tree.input[node])
