"""A machine in the making: red states, and a frontier of blue edges still to be decided.

A decision sends one blue edge to a red state, or makes its target a new one. The score is the
logarithm of the odds of the decisions so far against having no machine at all.
"""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from minfsm.analysis.folding import MOVED
from minfsm.core.alphabet import UNKNOWN
from minfsm.core.tree import NONE, ROOT
from minfsm.engines.merge.evidence import IMPOSSIBLE, Evidence
from minfsm.engines.merge.prior import Prior

STEPS_PER_UNIT: Final = 80
# Only the oldest blue edges compete to be next, so that a wide alphabet is not quadratic.
_WINDOW: Final = 2048


@final
class Decision:
    """One decision, and all that it takes to retract it."""

    def __init__(self) -> None:
        self.position: i64 = 0
        self.target: i64 = 0
        self.frontier_end: i64 = 0
        self.fold_mark: i64 = 0
        self.evidence_mark: i64 = 0
        self.prior_mark: i64 = 0
        self.outvoted: i64 = 0
        self.score = 0.0


@final
class Hypothesis:
    def __init__(self, evidence: Evidence, prior: Prior) -> None:
        self.evidence = evidence
        self.folding = evidence.folding
        self.prior = prior
        # The edges out of red states: first the decided ones, in order, then the blue ones.
        self.frontier = vec[i32]()
        self.frontier_end: i64 = 0
        self.decisions: list[Decision] = []
        self.depth: i64 = 0
        self.score = 0.0
        self.unseen = 0.0
        self.steps: i64 = 0
        self._promote(ROOT)

    @property
    def complete(self) -> bool:
        return self.depth == self.frontier_end

    @property
    def work(self) -> i64:
        """Microseconds, roughly, ever."""
        return (self.evidence.work + 4 * self.folding.work + self.steps) // STEPS_PER_UNIT

    def busiest(self) -> i64:
        """The position in the frontier of the blue edge that most steps take."""
        frontier, evidence = self.frontier, self.evidence
        end = min(self.frontier_end, self.depth + _WINDOW)
        best = self.depth
        most: i64 = 0
        for position in range(self.depth, end):
            traffic = evidence.traffic(i64(frontier[position]))
            if traffic > most:
                best, most = position, traffic
        self.steps += (end - self.depth) // 4
        return best

    def source(self, blue: i64) -> i64:
        """The number of the red state that the edge leaves."""
        folding = self.folding
        return i64(folding.red_index[folding.find(i64(folding.tree.parent[blue]))])

    def consider(self, blue: i64) -> None:
        """Prepare `cost` for this edge."""
        output = self.evidence.output(blue) if self.folding.mealy else UNKNOWN
        self.prior.select(self.source(blue), i64(self.folding.input[blue]), output)
        # If states are drawn at random, this is close to the chance that the next one is new.
        reds = float(self.folding.red_count)
        new = (reds / float(self.depth + 2)) ** 2
        self.unseen = reds * new / (1.0 - new)

    def cost(self, target: i64) -> float:
        """Nats to name a target: a red state's number, or the next number for a new state."""
        self.steps += 2 if self.prior.targets.idle else 8
        return self.prior.cost(target, self.folding.red_count, self.unseen)

    def gain(self, blue: i64, target: i64) -> float:
        """What a merge would gain, found by making and undoing it."""
        folding, evidence = self.folding, self.evidence
        fold_mark, evidence_mark, outvoted = folding.mark, evidence.mark, evidence.outvoted
        gain = IMPOSSIBLE
        if folding.fold(i64(folding.reds[target]), blue):
            gain = evidence.follow(fold_mark)
            evidence.undo_to(evidence_mark, outvoted)
        folding.undo_to(fold_mark)
        return gain

    def decide(self, position: i64, target: i64) -> None:
        """Give the blue edge at this position a target that is known to be possible."""
        folding, evidence = self.folding, self.evidence
        if self.depth == len(self.decisions):
            self.decisions.append(Decision())
        decision = self.decisions[self.depth]
        decision.position, decision.target = position, target
        decision.frontier_end, decision.score = self.frontier_end, self.score
        decision.fold_mark, decision.prior_mark = folding.mark, self.prior.targets.mark
        decision.evidence_mark, decision.outvoted = evidence.mark, evidence.outvoted
        blue = i64(self.frontier[position])
        self.consider(blue)
        self.score -= self.cost(target)
        self.prior.add(target)
        self._swap(position)
        self.depth += 1
        self.steps += 12
        if target == folding.red_count:
            self._promote(blue)
            return
        folding.fold(i64(folding.reds[target]), blue)
        self.score += evidence.follow(decision.fold_mark)
        trail, parent = folding.trail, folding.tree.parent
        for at in range(decision.fold_mark, folding.mark, 3):
            if trail[at] == MOVED:
                edge = i64(trail[at + 1])
                if folding.red_index[folding.find(i64(parent[edge]))] != NONE:
                    self._open(edge)

    def retract_to(self, depth: i64) -> None:
        if depth >= self.depth:
            return
        while self.depth > depth:
            self.depth -= 1
            self._swap(self.decisions[self.depth].position)
        decision = self.decisions[depth]
        self.frontier_end, self.score = decision.frontier_end, decision.score
        self.folding.undo_to(decision.fold_mark)
        self.evidence.undo_to(decision.evidence_mark, decision.outvoted)
        self.prior.targets.undo_to(decision.prior_mark)

    def _swap(self, position: i64) -> None:
        frontier, depth = self.frontier, self.depth
        frontier[position], frontier[depth] = frontier[depth], frontier[position]

    def _promote(self, state: i64) -> None:
        self.folding.promote(state)
        edge = i64(self.folding.first_edge[state])
        while edge != NONE:
            self._open(edge)
            edge = i64(self.folding.next_edge[edge])

    def _open(self, edge: i64) -> None:
        if self.frontier_end == len(self.frontier):
            self.frontier = append(self.frontier, i32(edge))
        self.frontier[self.frontier_end] = i32(edge)
        self.frontier_end += 1
