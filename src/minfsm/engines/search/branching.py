"""Which class to decide next. Any choice is sound; a good one makes the search far smaller.

A class is wanted if it has few states left to join, much data behind it, a red parent, and a
part in earlier dead ends. While states may still be added a choice is near the top of the search,
and all dead ends count; after that only recent ones do, as with activity in SAT solvers.
"""

import math
from array import array
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u64

from minfsm.analysis.bits import lowest_bit
from minfsm.core.tree import NONE, ROOT
from minfsm.engines.search.case import Tactic
from minfsm.engines.search.hypothesis import Hypothesis

# Options are counted in three bits, and more than seven count as seven.
_LEVELS: Final = 8
# The weight in a class's score of the logarithm of its blame.
_BLAME: Final = 0.42
_ACTIVITY_SCALE: Final = 5.0
_MOST_ACTIVITY: Final = 100.0
_FORGETTING: Final = 0.015
_LARGEST_COUNT: Final = 1023
_LOGARITHM: Final = vec[float]([math.log(max(n, 1)) for n in range(_LARGEST_COUNT + 1)])


@final
class Brancher:
    def __init__(self, hypothesis: Hypothesis, tactic: Tactic) -> None:
        self.hypothesis = hypothesis
        # `levels[word * _LEVELS + k]`: the open classes that can join k red ones.
        self.levels = vec[u64]([0] * (hypothesis.words * _LEVELS))
        self.tolerance: i64 = tactic.tolerance
        self.data_weight = tactic.data_weight
        self.red_parent_bonus = tactic.red_parent_bonus
        nodes = len(hypothesis.parent)
        self.blame = vec[float](tactic.blame) if tactic.blame else vec[float]([0.0] * nodes)
        self.total_blame = 100.0 + sum(tactic.blame)
        self.activity = vec[float]([0.0] * nodes)
        # Rises in place of every activity falling.
        self.unit = 1.0
        self.work: i64 = 0

    def choose(self, may_add_state: bool) -> i64:
        """An open class, or NONE when every class is red."""
        fewest = self._count_options()
        if fewest == NONE:
            return NONE
        added: i64 = 1 if may_add_state else 0
        if fewest + added == 0:
            return self._blame_the_homeless()
        most = fewest if fewest + added == 1 else min(fewest + self.tolerance, _LEVELS - 1)
        hypothesis, folding = self.hypothesis, self.hypothesis.folding
        cells, logarithm = hypothesis.cells, _LOGARITHM
        blame = self.blame if may_add_state else self.activity
        scale = (
            float(len(blame)) / self.total_blame if may_add_state else _ACTIVITY_SCALE / self.unit
        )
        best: i64 = NONE
        best_score = 0.0
        for options in range(fewest, most + 1):
            for word in range(hypothesis.words):
                classes = self.levels[word * _LEVELS + options]
                while classes:
                    node = word * 64 + lowest_bit(classes)
                    classes &= classes - 1
                    self.work += 4
                    weight = min(i64(cells[hypothesis.weight_at + node]), _LARGEST_COUNT)
                    score = self.data_weight * logarithm[weight] - logarithm[options + added]
                    score += _BLAME * logarithm[min(1 + i64(blame[node] * scale), _LARGEST_COUNT)]
                    if best != NONE and score + self.red_parent_bonus <= best_score:
                        continue
                    parent = i64(hypothesis.parent[node])
                    if node == ROOT or folding.red_index[folding.find(parent)] != NONE:
                        score += self.red_parent_bonus
                    if best == NONE or score > best_score:
                        best, best_score = node, score
        return best

    def reward(self, node: i64, steps: i64) -> None:
        """Every option of this class failed, within so many steps."""
        self._bump(node, 2.0 / float(steps))

    def saved_blame(self) -> "array[float]":
        return array("d", bytes(self.blame))

    def _count_options(self) -> i64:
        """Add up the red classes' sets in bit planes. Returns the lowest level in use."""
        hypothesis = self.hypothesis
        cells, words, levels = hypothesis.cells, hypothesis.words, self.levels
        reds, red_count = hypothesis.folding.reds, hypothesis.folding.red_count
        self.work += words * (red_count + _LEVELS) // 2
        for word in range(words):
            classes = cells[hypothesis.open_at + word]
            ones: u64 = 0
            twos: u64 = 0
            fours: u64 = 0
            overflow: u64 = 0
            for index in range(red_count if classes else 0):
                carry = classes & ~cells[i64(reds[index]) * words + word]
                ones, carry = ones ^ carry, ones & carry
                twos, carry = twos ^ carry, twos & carry
                overflow |= fours & carry
                fours ^= carry
            ones, twos, fours = ones | overflow, twos | overflow, fours | overflow
            for options in range(i64(_LEVELS)):
                level = classes & (ones if options & 1 else ~ones)
                level &= (twos if options & 2 else ~twos) & (fours if options & 4 else ~fours)
                levels[word * _LEVELS + options] = level
        for options in range(i64(_LEVELS)):
            for word in range(words):
                if levels[word * _LEVELS + options]:
                    return options
        return NONE

    def _blame_the_homeless(self) -> i64:
        node: i64 = NONE
        for word in range(self.hypothesis.words):
            classes = self.levels[word * _LEVELS]
            while classes:
                node = word * 64 + lowest_bit(classes)
                classes &= classes - 1
                self._bump(node, 1.0)
        return node

    def _bump(self, node: i64, amount: float) -> None:
        self.blame[node] += amount
        self.total_blame += amount
        activity = self.activity
        activity[node] = min(activity[node] + self.unit * amount, self.unit * _MOST_ACTIVITY)
        self.unit *= 1.0 + _FORGETTING * amount
        if self.unit > 1e50:
            for other in range(len(activity)):
                activity[other] /= self.unit
            self.unit = 1.0
