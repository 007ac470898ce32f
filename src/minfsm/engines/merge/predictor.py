"""Predicting a symbol from those seen before in the same contexts."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

# Contexts, from the most general to the most specific.
LEVELS: Final = 4

_TOTAL: Final = -1
_EMPTY: Final = -1


@final
class Predictor:
    """A chain of Chinese restaurant processes, one for each level of context.

    A level's `doubt` is how many observations it takes to outweigh the level before it. A doubt
    of 0 turns the level off. A symbol counts at a more general level only the first time that
    it appears in the more specific one.
    """

    def __init__(self, doubts: list[float]) -> None:
        self.doubts = vec[float](doubts)
        self.idle = not any(doubts)
        self.contexts = vec[i64]([0] * LEVELS)
        # An open hash table from (context, symbol) to a count.
        self.keys = vec[i64]([_EMPTY] * 64)
        self.counts = vec[i32]([0] * 64)
        self.used: i64 = 0
        self.trail = vec[i64]()
        self.mark: i64 = 0

    def select(self, general: i64, middle: i64, specific: i64) -> None:
        self.contexts[1] = _context(general, 1)
        self.contexts[2] = _context(middle, 2)
        self.contexts[3] = _context(specific, 3)

    def chance(self, symbol: i64, base: float) -> float:
        """The symbol's probability in the selected contexts, given that with none."""
        if self.idle:
            return base
        for level in range(i64(LEVELS)):
            doubt = self.doubts[level]
            if doubt > 0.0:
                context = self.contexts[level] + 1
                total = i64(self.counts[self._place(context + _TOTAL)])
                if total > 0:
                    count = i64(self.counts[self._place(context + symbol)])
                    base = (float(count) + doubt * base) / (float(total) + doubt)
        return base

    def add(self, symbol: i64) -> None:
        level: i64 = -1 if self.idle else LEVELS - 1
        while level >= 0:
            if self.doubts[level] > 0.0:
                context = self.contexts[level] + 1
                self._count(context + _TOTAL)
                if self._count(context + symbol) > 1:
                    return
            level -= 1

    def undo_to(self, mark: i64) -> None:
        while self.mark > mark:
            self.mark -= 1
            self.counts[self._place(self.trail[self.mark])] -= 1

    def _count(self, key: i64) -> i64:
        if self.mark == len(self.trail):
            self.trail = append(self.trail, key)
        self.trail[self.mark] = key
        self.mark += 1
        if 3 * self.used > len(self.keys):
            self._enlarge()
        place = self._place(key)
        if self.keys[place] == _EMPTY:
            self.keys[place] = key
            self.used += 1
        self.counts[place] += 1
        return i64(self.counts[place])

    def _place(self, key: i64) -> i64:
        keys = self.keys
        mask = len(keys) - 1
        place = (((key >> 31) * 0x2545F491 + (key & 0x7FFFFFFF) * 0x3C6EF35F) >> 20) & mask
        while keys[place] != key and keys[place] != _EMPTY:
            place = (place + 1) & mask
        return place

    def _enlarge(self) -> None:
        keys, counts = self.keys, self.counts
        self.keys = vec[i64]([_EMPTY] * (2 * len(keys)))
        self.counts = vec[i32]([0] * (2 * len(keys)))
        for old in range(len(keys)):
            if keys[old] != _EMPTY:
                place = self._place(keys[old])
                self.keys[place] = keys[old]
                self.counts[place] = counts[old]


def _context(context: i64, level: i64) -> i64:
    return ((context & 0xFFFFFFF) * LEVELS + level) << 31
