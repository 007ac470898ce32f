"""Depth-first search of one case.

A class joins one of the red classes or differs from them all, so the options of a split cover
every grouping of the tree's nodes exactly once.
"""

from array import array
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from minfsm.analysis.incompatibility import Incompatibility
from minfsm.core.tree import NONE
from minfsm.engines.search.branching import Brancher
from minfsm.engines.search.case import Case, Outcome, Split
from minfsm.engines.search.hypothesis import Hypothesis

_OPERATIONS_PER_MICROSECOND: Final = 330
# An unfinished case sheds this many of its shallowest splits, as cases of their own.
_SHED: Final = 2
_MOST_BUDGET: Final = 250_000


@final
class Backtracker:
    def __init__(self, graph: Incompatibility, case: Case, logging: bool = False) -> None:
        self.case = case
        self.size: i64 = case.size
        self.hypothesis = Hypothesis(graph)
        self.folding = self.hypothesis.folding
        self.brancher = Brancher(self.hypothesis, case.tactic)
        self.hypothesis.work += len(self.hypothesis.cells) // 2 + 10 * graph.size
        # The stack of splits. Each closes a class, so the tree's size bounds the depth.
        self.depth: i64 = 0
        self.node = vec[i32]([0] * (graph.size + 1))
        self.first = vec[i32]([0] * (graph.size + 1))
        self.end = vec[i32]([0] * (graph.size + 1))
        self.mark = vec[i64]([0] * (graph.size + 1))
        self.folding_mark = vec[i64]([0] * (graph.size + 1))
        self.steps_before = vec[i64]([0] * (graph.size + 1))
        self.steps: i64 = 0
        self.found = False
        # If asked for: the depth, the option that led to it and the class of every split made.
        self.logging = logging
        self.log = vec[i32]()
        for split in case.splits:
            if self.depth:
                self._take(self.depth - 1, i64(self.first[self.depth - 1]) - 1)
            self._push(split.node, split.first, split.end)

    @property
    def work(self) -> i64:
        operations = self.hypothesis.work + self.brancher.work + 20 * self.folding.work
        return (operations + 100 * self.steps) // _OPERATIONS_PER_MICROSECOND

    @property
    def stopped(self) -> bool:
        return self.found or self.depth == 0

    def advance(self, until: i64) -> None:
        """Search until a machine is found, nothing is left, or `work` reaches `until`."""
        while not self.stopped and self.work < until:
            top = self.depth - 1
            self.hypothesis.undo_to(self.mark[top], self.folding_mark[top])
            node, option, end = i64(self.node[top]), i64(self.first[top]), i64(self.end[top])
            while option < end and not self._is_open(node, option):
                option += 1
            if option == end:
                self.brancher.reward(node, max(1, self.steps - self.steps_before[top]))
                self.depth = top
                continue
            self.first[top] = i32(option + 1)
            if self._take(top, option):
                self._split()

    def outcome(self) -> Outcome:
        mapping = array("i", bytes(self.folding.mapping())) if self.found else None
        tactic = self.case.tactic._replace(blame=self.brancher.saved_blame())
        splits = [Split(self.node[at], self.first[at], self.end[at]) for at in range(self.depth)]
        pieces: list[tuple[Split, ...]] = []
        unfinished = [at for at, split in enumerate(splits) if split.first < split.end]
        for at in unfinished[:-1][:_SHED]:
            pieces.append(tuple(splits[: at + 1]))
            splits[at] = Split(splits[at].node, splits[at].first, splits[at].first)
        if unfinished:
            pieces.append(tuple(splits[: unfinished[-1] + 1]))
        budget = min(self.case.budget + self.work, _MOST_BUDGET)
        rest = [Case(self.size, piece, tactic, budget) for piece in reversed(pieces)]
        return Outcome(self.work, mapping, tuple(rest), tactic)

    def _split(self) -> None:
        may_add_state = self.folding.red_count < self.size
        node = self.brancher.choose(may_add_state)
        if node == NONE:
            self.found = True
            return
        end = self.folding.red_count + (1 if may_add_state else 0)
        while end > 0 and not self._is_open(node, end - 1):
            end -= 1
        if end == 0:
            self._note(node)
        else:
            self._push(node, 0, end)

    def _push(self, node: i64, first: i64, end: i64) -> None:
        self._note(node)
        top = self.depth
        self.node[top], self.first[top], self.end[top] = i32(node), i32(first), i32(end)
        self.mark[top], self.folding_mark[top] = self.hypothesis.mark, self.folding.mark
        self.steps_before[top] = self.steps
        self.depth = top + 1

    def _is_open(self, node: i64, option: i64) -> bool:
        if option == self.folding.red_count:
            return True
        return self.hypothesis.can_join(i64(self.folding.reds[option]), node)

    def _take(self, level: i64, option: i64) -> bool:
        self.steps += 1
        node = i64(self.node[level])
        if option < self.folding.red_count:
            return self.hypothesis.merge(i64(self.folding.reds[option]), node)
        self.hypothesis.promote(node)
        return True

    def _note(self, node: i64) -> None:
        if self.logging:
            option = self.first[self.depth - 1] - 1 if self.depth else i32(0)
            self.log = append(append(append(self.log, i32(self.depth)), option), i32(node))
