"""Finding the first few merges in sparse data, among all pairs of busy nodes.

A beam decides each node once, on the evidence at that moment. Here any two classes may merge
at any time, so a pair that was doubtful is taken up again when other merges have added to its
evidence. A handful of right merges sets off all the rest.
"""

from heapq import nlargest
from math import log, sqrt
from typing import Final, final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i32, i64

from minfsm.analysis.folding import ABSORBED, Folding
from minfsm.analysis.task import Work
from minfsm.core.alphabet import UNKNOWN
from minfsm.core.tree import NONE, PrefixTree

_MOST_CLASSES: Final = 1024
# Nats of evidence that make a merge sure, beyond those that it takes to pick out a partner.
_SURE: Final = 3.0
_FEWEST_MEMBERS: Final = 16
_PAIRS_PER_UNIT: Final = 25
_QUOTA: Final = 2000 * _PAIRS_PER_UNIT


@final
class Seeding:
    def __init__(self, tree: PrefixTree, observations: i64, surprise: float) -> None:
        """`surprise` is what the observations are worth together, in nats."""
        self.folding = Folding(tree)
        self.weight = tree.weight[:]
        self.observations = observations
        self.surprise = surprise / float(max(observations, 1))
        self.window = min(int(2 * sqrt(observations)) + 2, _MOST_CLASSES)
        self.sure = log(self.window) + _SURE
        self.clashing: set[int] = set()
        # The pairs that could merge at the last sweep, with their evidence.
        self.open: list[tuple[float, int, int]] = []
        self.merged: list[tuple[int, int, int]] = []
        self.gambles = 0
        # How many observations have met another.
        self.evidence: i64 = 0

    @property
    def took_off(self) -> bool:
        return 2 * self.evidence > self.observations

    def run(self, random: Random) -> Work:
        """Make the sure merges, and gamble on others until they take off or it is too late."""
        yield from self._merge_sure_pairs()
        while self.open and not self.took_off and self.gambles < self.window // 4:
            self.gambles += 1
            self._gamble(random)
            yield from self._merge_sure_pairs()
        if self.took_off:
            self._keep_the_surest_half()
            self.window = min(2 * self.window, _MOST_CLASSES)
            yield from self._merge_sure_pairs()

    def _keep_the_surest_half(self) -> None:
        """The other merges may include mistakes. The right ones return, on far more evidence."""
        surest = nlargest(len(self.merged) // 2 + 1, self.merged)
        self.folding.undo_to(0)
        self.weight, self.clashing = self.folding.tree.weight[:], set()
        self.merged, self.evidence = [], 0
        for _, first, second in surest:
            self._merge(first, second)

    def _merge_sure_pairs(self) -> Work:
        """Sweep over all pairs of the busiest classes until no merge is sure."""
        folding = self.folding
        while True:
            busiest = self._busiest()
            yield int(folding.tree.size // 50 + 1)
            self.open = []
            reported = folding.work
            for index in range(len(busiest)):
                self._try_pairs(busiest, index)
                if folding.work > reported + _QUOTA or index + 1 == len(busiest):
                    yield int((folding.work - reported) // _PAIRS_PER_UNIT + 1)
                    reported = folding.work
            before = len(self.merged)
            for evidence, first, second in sorted(self.open, reverse=True):
                if evidence < self.sure:
                    break
                if self._own_evidence(first, second) >= self.sure:
                    self._merge(first, second)
            if len(self.merged) == before:
                return

    def _gamble(self, random: Random) -> None:
        """Make one doubtful merge, drawn by its evidence."""
        best, first, second = -1e30, 0, 0
        for _, one, other in nlargest(30, self.open):
            if self.folding.find(one) == self.folding.find(other):
                continue
            evidence = self._own_evidence(one, other)
            drawn = evidence - 0.5 * log(1e-12 - log(1.0 - random.random()))
            if drawn > best:
                best, first, second = drawn, one, other
        self._merge(first, second)

    def hints(self) -> vec[i32]:
        """Each node's class if that has grown like a real state's, and otherwise NONE."""
        classes = self.folding.mapping()
        members = vec[i32]([0] * len(classes))
        for named in classes:
            members[i64(named)] += 1
        for node in range(len(classes)):
            if members[i64(classes[node])] < _FEWEST_MEMBERS:
                classes[node] = NONE
        return classes

    def _busiest(self) -> vec[i32]:
        weight, absorbed_by = self.weight, self.folding.absorbed_by
        classes: list[tuple[int, int]] = []
        least: i64 = 0
        for node in range(len(weight)):
            if i64(weight[node]) > least and absorbed_by[node] == NONE:
                classes.append((int(weight[node]), -int(node)))
                if len(classes) == 2 * self.window:
                    classes = nlargest(self.window, classes)
                    least = classes[-1][0]
        return vec[i32]([i32(-node) for _, node in nlargest(self.window, classes)])

    def _try_pairs(self, busiest: vec[i32], index: i64) -> None:
        folding = self.folding
        mark, second = folding.mark, i64(busiest[index])
        for earlier in range(index):
            first = i64(busiest[earlier])
            pair = int(min(first, second) << 31 | max(first, second))
            if pair in self.clashing:
                continue
            if not folding.fold(first, second):
                self.clashing.add(pair)
            elif folding.evidence:
                self.open.append((float(folding.evidence) * self.surprise, first, second))
            folding.undo_to(mark)

    def _own_evidence(self, first: i64, second: i64) -> float:
        """The evidence for a merge that a merge of successors would not explain as well.

        Distinct states share a successor about as often as two nodes are one state, so one
        input can never say more than that, however much agrees beyond it.
        """
        folding = self.folding
        first, second = folding.find(first), folding.find(second)
        most = self.sure - _SURE
        own = 0.0
        if not folding.mealy and min(folding.output[first], folding.output[second]) != UNKNOWN:
            own += self.surprise
        mark = folding.mark
        edge = i64(folding.first_edge[second])
        while edge != NONE:
            twin = folding.edge(first, i64(folding.input[edge]))
            if twin != NONE:
                if folding.mealy and min(folding.output[twin], folding.output[edge]) != UNKNOWN:
                    own += self.surprise
                if folding.find(twin) == folding.find(edge):
                    own += most
                elif folding.fold(twin, edge):
                    own += min(float(folding.evidence) * self.surprise, most)
                folding.undo_to(mark)
            edge = i64(folding.next_edge[edge])
        return own

    def _merge(self, first: i64, second: i64) -> None:
        folding, weight = self.folding, self.weight
        mark = folding.mark
        if not folding.fold(first, second):
            folding.undo_to(mark)
        for at in range(mark, folding.mark, 3):
            if folding.trail[at] == ABSORBED:
                kept = i64(folding.trail[at + 2])
                weight[kept] = min(weight[kept] + weight[i64(folding.trail[at + 1])], 1 << 29)
        if folding.mark > mark:
            self.merged.append((int(folding.evidence), first, second))
            self.evidence += folding.evidence
