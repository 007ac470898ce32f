"""Blue-fringe merging: the busiest frontier node joins the red state that agrees with it most."""

from heapq import heappop, heappush
from typing import Final, final

from mypy_extensions import i64

from minfsm.analysis.folding import MOVED, Folding
from minfsm.core.tree import NONE, ROOT, PrefixTree

_QUOTA: Final = 100_000
_PAIRS_PER_UNIT: Final = 40


@final
class Greedy:
    def __init__(self, tree: PrefixTree) -> None:
        self.folding = Folding(tree)
        self.frontier: list[tuple[int, int]] = []
        self._promote(ROOT)

    @property
    def done(self) -> bool:
        return not self.frontier

    def advance(self) -> int:
        folding = self.folding
        start = folding.work
        while self.frontier and folding.work < start + _QUOTA:
            blue = folding.find(heappop(self.frontier)[1])
            if folding.red_index[blue] == NONE:
                self._place(blue)
        return int((folding.work - start) // _PAIRS_PER_UNIT + 1)

    def _place(self, blue: i64) -> None:
        folding = self.folding
        best: i64 = NONE
        most: i64 = -1
        mark = folding.mark
        for index in range(folding.red_count):
            red = i64(folding.reds[index])
            if folding.fold(red, blue) and folding.evidence > most:
                best, most = red, folding.evidence
            folding.undo_to(mark)
        if best == NONE:
            self._promote(blue)
            return
        folding.fold(best, blue)
        for at in range(mark, folding.mark, 3):
            if folding.trail[at] == MOVED:
                edge = i64(folding.trail[at + 1])
                if folding.red_index[folding.find(i64(folding.tree.parent[edge]))] != NONE:
                    self._push(edge)
        folding.mark = mark

    def _promote(self, state: i64) -> None:
        self.folding.promote(state)
        edge = i64(self.folding.first_edge[state])
        while edge != NONE:
            self._push(edge)
            edge = i64(self.folding.next_edge[edge])

    def _push(self, edge: i64) -> None:
        heappush(self.frontier, (-int(self.folding.tree.weight[edge]), int(edge)))
