"""Beam search: carry the best few hypotheses from each decision to the next.

They all share one folding. Their decisions form a tree, and each level lists its leaves from
left to right, so that moving to the next leaf retracts and repeats little.
"""

from math import log
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from minfsm.core.tree import NONE
from minfsm.engines.merge.evidence import HOPELESS, IMPOSSIBLE
from minfsm.engines.merge.hypothesis import Hypothesis

EVERY_STATE: Final = -2

# Hypotheses this many nats behind the leader are dropped, however wide the beam.
_REACH: Final = 20.0
_NOISY_REACH: Final = 40.0
# A beam whose leader has fallen this many nats from its peak has lost the way.
_PATIENCE: Final = 60.0
# Moving between hypotheses may cost this many times as much as extending them.
_MOST_WALKING: Final = 4


@final
class Level:
    """The hypotheses after some number of decisions: each one's parent and last decision."""

    def __init__(self) -> None:
        self.parent = vec[i32]()
        self.position = vec[i32]()
        self.target = vec[i32]()
        self.score = vec[float]()

    def add(self, parent: i64, position: i64, target: i64, score: float) -> None:
        self.parent = append(self.parent, i32(parent))
        self.position = append(self.position, i32(position))
        self.target = append(self.target, i32(target))
        self.score = append(self.score, score)

    def best(self, width: i64, least: float) -> "Level":
        """Up to `width` of those that score at least this much, in the same order."""
        ties = width
        for score in self.score:
            if score > least:
                ties -= 1
        kept = Level()
        for index in range(len(self.score)):
            score = self.score[index]
            if score == least:
                ties -= 1
            if score > least or (score == least and ties >= 0):
                parent, position = i64(self.parent[index]), i64(self.position[index])
                kept.add(parent, position, i64(self.target[index]), score)
        return kept


@final
class Beam:
    """Completes the hypothesis from where it stands, with at most `most_states` states."""

    def __init__(self, hypothesis: Hypothesis, width: i64, most_states: i64) -> None:
        self.hypothesis = hypothesis
        self.width = width
        self.most_states = most_states
        self.start = hypothesis.depth
        self.levels = [Level()]
        self.levels[0].add(NONE, NONE, NONE, hypothesis.score)
        # At each level, the hypothesis that the folding has gone through.
        self.path = vec[i32]([0])
        self.leaf: i64 = 0
        self.children = Level()
        # The `width` best scores among the children, as a heap with the least on top.
        self.top = vec[float]([IMPOSSIBLE] * width)
        self.leader = IMPOSSIBLE
        self.peak = hypothesis.score
        self.estimates = vec[float]()
        self.done = False
        # An edge that may not lead to this red state, or to any.
        self.banned_edge: i64 = NONE
        self.banned_target: i64 = NONE
        self.may_give_up = False
        # From 0 to 1: how much more than the prior says a new state costs.
        self.thrift = 0.0
        # If given: for each node, a name for the state that it is thought to be in, or NONE.
        self.hints = vec[i32]()
        # Work since the last fork was settled: its start, and the part spent between leaves.
        self.began = hypothesis.work
        self.walked: i64 = 0
        self.reach = _NOISY_REACH if hypothesis.evidence.noisy else _REACH

    def advance(self, until: i64) -> bool:
        """Search until the work reaches `until`, or, returning True, a hypothesis is complete."""
        hypothesis = self.hypothesis
        while not self.done and hypothesis.work < until:
            if self.leaf == len(self.levels[-1].score):
                self._descend()
                continue
            self.walked -= hypothesis.work
            self._visit(self.leaf)
            self.walked += hypothesis.work
            self.leaf += 1
            if hypothesis.complete:
                return True
            self._branch(self.leaf - 1)
        return False

    def _descend(self) -> None:
        self.peak = max(self.peak, self.leader)
        self.done = len(self.children.score) == 0
        if self.may_give_up and self.leader < self.peak - _PATIENCE:
            # Under noise any merge is possible, so the hypothesis can be closed quickly.
            self.done = self.done or not self.hypothesis.evidence.noisy
            self.most_states, self.width = 0, 1
            self.top[0] = self.leader
        self.levels.append(self.children.best(self.width, self._threshold()))
        self.path = append(self.path, NONE)
        branched = self.hypothesis.work - self.began - self.walked
        if not self.done and self.walked > _MOST_WALKING * (branched + 1000):
            self._settle_oldest_fork()
            self.walked, self.began = 0, self.hypothesis.work
        self.children = Level()
        self.leaf = 0
        self.leader = IMPOSSIBLE
        for index in range(self.width):
            self.top[index] = IMPOSSIBLE
        self.hypothesis.steps += 60 + self.width // 8

    def _settle_oldest_fork(self) -> None:
        """Keep only the leader's side of the oldest fork, for crossing it repeats the most."""
        leaves = self.levels[-1]
        ancestor = vec[i32](range(len(leaves.score)))
        last = len(ancestor) - 1
        depth = len(self.levels) - 1
        while True:
            parent = self.levels[depth].parent
            if parent[i64(ancestor[0])] == parent[i64(ancestor[last])]:
                break
            for leaf in range(last + 1):
                ancestor[leaf] = parent[i64(ancestor[leaf])]
            depth -= 1
        side: i32 = 0
        for leaf in range(last + 1):
            if leaves.score[leaf] == self.leader:
                side = ancestor[leaf]
        for leaf in range(last + 1):
            if ancestor[leaf] != side:
                leaves.score[leaf] = IMPOSSIBLE
        self.levels[-1] = leaves.best(self.width, IMPOSSIBLE / 2)

    def _visit(self, leaf: i64) -> None:
        levels, path = self.levels, self.path
        shared = i64(len(levels) - 1)
        while i64(path[shared]) != leaf:
            path[shared] = i32(leaf)
            leaf = i64(levels[shared].parent[leaf])
            shared -= 1
        self.hypothesis.retract_to(self.start + shared)
        for depth in range(shared + 1, i64(len(levels))):
            level, index = levels[depth], i64(path[depth])
            self.hypothesis.decide(i64(level.position[index]), i64(level.target[index]))

    def _branch(self, leaf: i64) -> None:
        hypothesis = self.hypothesis
        evidence, reds = hypothesis.evidence, hypothesis.folding.reds
        count = hypothesis.folding.red_count
        position = hypothesis.busiest()
        blue = i64(hypothesis.frontier[position])
        hypothesis.consider(blue)
        if len(self.hints) and self._follow_hint(leaf, position):
            return
        if count < self.most_states:
            cost = hypothesis.cost(count) + self.thrift * (log(count) + 3.0)
            self._propose(leaf, position, count, hypothesis.score - cost)
        if blue == self.banned_edge and self.banned_target == EVERY_STATE:
            return
        while len(self.estimates) < count:
            self.estimates = append(self.estimates, 0.0)
        estimates = self.estimates
        likeliest: i64 = 0
        for target in range(count):
            estimate = evidence.glance(i64(reds[target]), blue)
            if blue == self.banned_edge and target == self.banned_target:
                estimate = IMPOSSIBLE
            # With no state to spare, a noisy hypothesis must take even a hopeless merge.
            if estimate > (HOPELESS if count < self.most_states else IMPOSSIBLE / 2):
                # A glance can miss some of the gain.
                estimate += 0.25 * abs(estimate) - hypothesis.cost(target)
            else:
                estimate = IMPOSSIBLE
            estimates[target] = estimate
            if estimate > estimates[likeliest]:
                likeliest = target
        # The likeliest goes first, to raise the threshold for the rest.
        for turn in range(count):
            target = likeliest if turn == 0 else 0 if turn == likeliest else turn
            if hypothesis.score + estimates[target] > self._threshold():
                self._propose_merge(leaf, position, target)

    def _follow_hint(self, leaf: i64, position: i64) -> bool:
        """Propose only what the edge's hint says, if it has one."""
        hypothesis, folding = self.hypothesis, self.hypothesis.folding
        hint = self.hints[i64(hypothesis.frontier[position])]
        if hint == NONE:
            return False
        count = folding.red_count
        # Where a hint was wrong, a second state has taken over from the first.
        for target in range(count - 1, -1, -1):
            same = self.hints[i64(folding.reds[target])] == hint
            if same and self._propose_merge(leaf, position, target):
                return True
        if count < self.most_states:
            self._propose(leaf, position, count, hypothesis.score - hypothesis.cost(count))
        return count < self.most_states

    def _propose_merge(self, leaf: i64, position: i64, target: i64) -> bool:
        hypothesis = self.hypothesis
        gain = hypothesis.gain(i64(hypothesis.frontier[position]), target)
        self._propose(leaf, position, target, hypothesis.score + gain - hypothesis.cost(target))
        return gain > IMPOSSIBLE

    def _threshold(self) -> float:
        return max(self.top[0], self.leader - self.reach)

    def _propose(self, parent: i64, position: i64, target: i64, score: float) -> None:
        if score <= self._threshold():
            return
        self.children.add(parent, position, target, score)
        self.leader = max(self.leader, score)
        top, width = self.top, self.width
        hole: i64 = 0
        while 2 * hole + 1 < width:
            child = 2 * hole + 1
            if child + 1 < width and top[child + 1] < top[child]:
                child += 1
            if top[child] >= score:
                break
            top[hole] = top[child]
            hole = child
        top[hole] = score
