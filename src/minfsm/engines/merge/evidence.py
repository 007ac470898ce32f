"""What a merge is worth: the nats saved by describing two slots' observations as one.

A slot costs its output's surprise. With noise, outputs never clash: a slot keeps the output in
the lead and its margin of votes (Boyer and Moore's majority vote, which is exact for two
outputs), and each outvoted observation has a price.
"""

from math import exp, log, pow
from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i32, i64

from minfsm.analysis.folding import ABSORBED, Folding
from minfsm.core.alphabet import CLASH, UNKNOWN
from minfsm.core.tree import NONE, PrefixTree

IMPOSSIBLE: Final = -1e30
# Under noise, a merge that has lost this many nats is looked at no further.
HOPELESS: Final = -12.0

# A node has a cell for each of these.
_TRAFFIC: Final = 0
_SURPRISE: Final = 1
_OUTPUT: Final = 2
_MARGIN: Final = 3
_CELLS: Final = 4

_NAT: Final = 1024.0  # surprises are whole numbers of this fraction
_SURE_MARGIN: Final = 15
_LONGEST_GLANCE: Final = 20_000


@final
class Evidence:
    """Follows a folding. `margins` has the votes for each node's output; empty for exact data."""

    def __init__(self, tree: PrefixTree, margins: vec[i32]) -> None:
        self.noisy = len(margins) > 0
        self.alphabet = tree.outputs
        self.folding = Folding(tree)
        if self.noisy:
            self.folding.output = vec[i32]([UNKNOWN] * tree.size)
        self.cells = cells = _zeros(_CELLS * tree.size)
        # How many of the tree's outputs are known.
        self.slots: i64 = 0
        for node in range(tree.size):
            cells[_CELLS * node + _TRAFFIC] = tree.weight[node]
            cells[_CELLS * node + _OUTPUT] = tree.output[node]
            if tree.output[node] != UNKNOWN:
                cells[_CELLS * node + _MARGIN] = margins[node] if self.noisy else 1
                self.slots += 1
        # What the outputs cost with no machine at all.
        self.total_surprise = self._set_surprises(tree)
        self.outvoted: i64 = 0
        self.outvoted_price = 0.0
        # The share of its surprise that a slot costs, by margin.
        self.certainty = vec[float]([0.0] + [1.0 / _NAT] * _SURE_MARGIN)
        self.trail = vec[i32]([0] * 256)
        self.mark: i64 = 0
        self.pending = vec[i32]([0] * 64)
        self.work: i64 = 0

    def expect_noise(self, rate: float, suspicion: float) -> None:
        """Set the prices. `suspicion`, from 0 to 1, discounts agreement.

        States that differ only rarely agree on nearly everything, so at full value agreement
        merges them. At 1, it is worth a few times what the noise in a right merge costs.
        """
        others = max(len(self.alphabet.symbols) - 1, 1)
        self.outvoted_price = log((1.0 - rate) / rate * others)
        least = 4.0 * rate * self.outvoted_price * float(self.slots) / (self.total_surprise + 1.0)
        worth = pow(min(least + 1e-9, 1.0), suspicion) / _NAT
        for margin in range(_SURE_MARGIN + 1):
            chance = (1.0 + others * exp(-margin * self.outvoted_price)) / (others + 1)
            self.certainty[margin] = worth * log(chance) / log(1.0 / (others + 1))

    def traffic(self, edge: i64) -> i64:
        return i64(self.cells[_CELLS * edge + _TRAFFIC])

    def output(self, slot: i64) -> i64:
        return i64(self.cells[_CELLS * slot + _OUTPUT])

    def glance(self, red: i64, blue: i64) -> float:
        """Estimate a merge by comparing the two sides, which is quicker than folding them.

        It misses what the blue side's nodes would say about each other. IMPOSSIBLE is certain.
        """
        folding, pending, cells = self.folding, self.pending, self.cells
        first_edge, next_edge = folding.first_edge, folding.next_edge
        absorbed_by, inputs, mealy = folding.absorbed_by, folding.input, folding.mealy
        gain = 0.0
        if not mealy and cells[_CELLS * blue + _MARGIN] and cells[_CELLS * red + _MARGIN]:
            gain = self._gain(_CELLS * red, _CELLS * blue)
        state, other = red, blue
        waiting: i64 = 0
        steps: i64 = 0
        while gain > HOPELESS and steps < _LONGEST_GLANCE:
            edge = i64(first_edge[other])
            while edge != NONE:
                steps += 1
                twin = folding.edge(state, i64(inputs[edge]))
                if twin != NONE:
                    target = red if twin == blue else i64(absorbed_by[twin])
                    if target == NONE:
                        target = twin
                    slot = twin if mealy else target
                    if cells[_CELLS * edge + _MARGIN] and cells[_CELLS * slot + _MARGIN]:
                        gain += self._gain(_CELLS * slot, _CELLS * edge)
                    if waiting == len(pending):
                        self.pending = pending = extend(pending, pending[:])
                    pending[waiting] = i32(target)
                    pending[waiting + 1] = i32(edge)
                    waiting += 2
                edge = i64(next_edge[edge])
            if waiting == 0:
                break
            waiting -= 2
            state, other = i64(pending[waiting]), i64(pending[waiting + 1])
        self.work += steps + 2
        return gain

    def follow(self, fold_mark: i64) -> float:
        """Take in the fold of a blue node that began at this mark, and return its gain."""
        folding, cells = self.folding, self.cells
        trail, parent = folding.trail, folding.tree.parent
        gain = 0.0
        for at in range(fold_mark, folding.mark, 3):
            if trail[at] != ABSORBED:
                continue
            node, kept = i64(trail[at + 1]), i64(trail[at + 2])
            twin = kept
            if folding.red_index[kept] != NONE:
                twin = folding.edge(folding.find(i64(parent[node])), i64(folding.input[node]))
            other = _CELLS * node
            if twin != node:
                busy = _CELLS * twin + _TRAFFIC
                self._set(busy, i64(cells[busy]) + i64(cells[other + _TRAFFIC]))
            slot = _CELLS * (twin if folding.mealy else kept)
            if slot != other and cells[other + _MARGIN]:
                if cells[slot + _MARGIN]:
                    gain += self._gain(slot, other)
                self._combine(slot, other)
        return gain

    def undo_to(self, mark: i64, outvoted: i64) -> None:
        trail, cells, at = self.trail, self.cells, self.mark
        while at > mark:
            at -= 2
            cells[i64(trail[at])] = trail[at + 1]
        self.mark = at
        self.outvoted = outvoted

    def _gain(self, slot: i64, other: i64) -> float:
        """For two slots that both hold votes, given by their first cells."""
        cells = self.cells
        ours, theirs = i64(cells[slot + _SURPRISE]), i64(cells[other + _SURPRISE])
        agree = self._agree(i64(cells[slot + _OUTPUT]), i64(cells[other + _OUTPUT]))
        if not self.noisy:
            return float(theirs) / _NAT if agree else IMPOSSIBLE
        margin, against = i64(cells[slot + _MARGIN]), i64(cells[other + _MARGIN])
        apart = self._cost(ours, margin) + self._cost(theirs, against)
        if agree:
            return apart - self._cost(ours, margin + against)
        if margin >= against:
            return apart - self._cost(ours, margin - against) - float(against) * self.outvoted_price
        return apart - self._cost(theirs, against - margin) - float(margin) * self.outvoted_price

    def _agree(self, ours: i64, theirs: i64) -> bool:
        return ours == theirs or (
            self.alphabet.partial and self.alphabet.join(ours, theirs) != CLASH
        )

    def _cost(self, surprise: i64, margin: i64) -> float:
        return float(surprise) * self.certainty[margin if margin < _SURE_MARGIN else _SURE_MARGIN]

    def _combine(self, slot: i64, other: i64) -> None:
        cells = self.cells
        ours, theirs = i64(cells[slot + _OUTPUT]), i64(cells[other + _OUTPUT])
        margin, against = i64(cells[slot + _MARGIN]), i64(cells[other + _MARGIN])
        if margin and self._agree(ours, theirs):
            if ours != theirs:
                self._set(slot + _OUTPUT, self.alphabet.join(ours, theirs))
            if self.noisy:
                self._set(slot + _MARGIN, margin + against)
            return
        self.outvoted += min(margin, against)
        self._set(slot + _MARGIN, max(margin - against, against - margin))
        if against > margin:
            self._set(slot + _OUTPUT, theirs)
            self._set(slot + _SURPRISE, i64(cells[other + _SURPRISE]))

    def _set(self, cell: i64, value: i64) -> None:
        at = self.mark
        if at == len(self.trail):
            self.trail = extend(self.trail, _zeros(256))
        self.trail[at] = i32(cell)
        self.trail[at + 1] = self.cells[cell]
        self.mark = at + 2
        self.cells[cell] = i32(value)

    def _set_surprises(self, tree: PrefixTree) -> float:
        """Price each output by how often it follows its input elsewhere in the tree."""
        outputs = i64(len(tree.outputs.symbols))
        contexts = min(i64(len(tree.inputs.symbols)), 1 + tree.size // (outputs + 1))
        if not tree.mealy or contexts == 0:
            contexts = 1
        seen = _zeros(contexts * outputs)
        totals = _zeros(contexts)
        for node in range(tree.size):
            if tree.output[node] != UNKNOWN:
                context = i64(tree.input[node]) % contexts
                seen[context * outputs + i64(tree.output[node])] += 1
                totals[context] += 1
        total = 0.0
        for pair in range(contexts * outputs):
            count = float(seen[pair])
            if count:
                surprise = log((float(totals[pair // outputs]) + 1.0) / (count - 1 + 2 / outputs))
                surprise = max(surprise, 0.05)
                seen[pair] = i32(surprise * _NAT)
                total += count * surprise
        for node in range(tree.size):
            if tree.output[node] != UNKNOWN:
                pair = i64(tree.input[node]) % contexts * outputs + i64(tree.output[node])
                self.cells[_CELLS * node + _SURPRISE] = seen[pair]
        return total


def _zeros(count: i64) -> vec[i32]:
    return vec[i32]([0] * count)
