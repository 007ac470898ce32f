"""Which class to decide next. Any choice is sound; a good one makes the search far smaller.

A class is wanted if it has few states left to join, much data behind it, a red parent, and a
recent part in dead ends (its activity, as in SAT solvers).
"""

import math
from array import array
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u64

from minfsm.analysis.bits import lowest_bit
from minfsm.core.tree import NONE, ROOT
from minfsm.engines.search.hypothesis import Hypothesis

# Options are counted in three bits, and more than seven count as seven.
_LEVELS: Final = 8
# Classes with this many options more than the fewest are still considered.
_TOLERANCE: Final = 2
# Weights in the score, against 1 for the logarithm of the number of options.
_DATA: Final = 0.5
_RED_PARENT: Final = 0.3
_ACTIVITY: Final = 0.45
_ACTIVITY_SCALE: Final = 5.0
_MOST_ACTIVITY: Final = 100.0
_FORGETTING: Final = 0.01


@final
class Brancher:
    def __init__(self, hypothesis: Hypothesis, activity: "array[float]") -> None:
        self.hypothesis = hypothesis
        # `levels[word * _LEVELS + k]`: the open classes that can join k red ones.
        self.levels = vec[u64]([0] * (hypothesis.words * _LEVELS))
        self.activity = vec[float](activity)
        # Rises in place of every activity falling.
        self.unit = 1.0
        self.logarithm = vec[float]([0.0] * 1024)
        for count in range(i64(1), len(self.logarithm)):
            self.logarithm[count] = math.log(float(count))
        self.work: i64 = 0

    def choose(self, may_add_state: bool) -> i64:
        """An open class, or NONE when every class is red."""
        fewest = self._count_options()
        if fewest == NONE:
            return NONE
        added: i64 = 1 if may_add_state else 0
        if fewest + added == 0:
            return self._blame_the_homeless()
        most = fewest if fewest + added == 1 else min(fewest + _TOLERANCE, _LEVELS - 1)
        hypothesis, folding = self.hypothesis, self.hypothesis.folding
        cells, logarithm = hypothesis.cells, self.logarithm
        scale = _ACTIVITY_SCALE / self.unit
        best: i64 = NONE
        best_score = 0.0
        for options in range(fewest, most + 1):
            for word in range(hypothesis.words):
                classes = self.levels[word * _LEVELS + options]
                while classes:
                    node = word * 64 + lowest_bit(classes)
                    classes &= classes - 1
                    self.work += 4
                    weight = min(i64(cells[hypothesis.weight_at + node]), len(logarithm) - 1)
                    score = _DATA * logarithm[weight] - logarithm[options + added]
                    score += _ACTIVITY * logarithm[1 + i64(self.activity[node] * scale)]
                    if best != NONE and score + _RED_PARENT <= best_score:
                        continue
                    parent = i64(hypothesis.parent[node])
                    if node == ROOT or folding.red_index[folding.find(parent)] != NONE:
                        score += _RED_PARENT
                    if best == NONE or score > best_score:
                        best, best_score = node, score
        return best

    def reward(self, node: i64, steps: i64) -> None:
        """Every option of this class failed, within so many steps."""
        self._bump(node, 2.0 / float(steps))

    def saved_activity(self) -> "array[float]":
        return array("f", [value / self.unit for value in self.activity])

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
        activity = self.activity
        activity[node] = min(activity[node] + self.unit * amount, self.unit * _MOST_ACTIVITY)
        self.unit *= 1.0 + _FORGETTING * amount
        if self.unit > 1e50:
            for other in range(len(activity)):
                activity[other] /= self.unit
            self.unit = 1.0
