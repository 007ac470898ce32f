"""The same search, on data whose outputs may be wrong."""

from collections.abc import Generator

from librt.vecs import vec
from mypy_extensions import i32

from minfsm.analysis.task import Work
from minfsm.analysis.voting import Votes
from minfsm.core.options import Options
from minfsm.engines.merge.search import Search

# Calling this share of the observations wrong, to no advantage, is no explanation.
_IMPLAUSIBLE = 0.25


class TolerantSearch:
    def __init__(self, votes: Votes, options: Options) -> None:
        rate = options.noise if isinstance(options.noise, float) else 0.0
        self._votes = votes
        self._search = Search(votes.tree, options.seed, self._keep, votes, rate, options.max_states)
        # The best machine so far. One state will always do.
        self.mapping = vec[i32]([0] * votes.tree.size)

    def run(self) -> Work:
        yield from self._search.first_machine()
        yield from self._search.improve()

    @property
    def length(self) -> float:
        return self._search.judge.best_length

    @property
    def suspects(self) -> int:
        best = self._search.judge.best
        return 0 if best is None else best.outvoted

    @property
    def rate(self) -> float:
        return self.suspects / max(int(self._votes.observations), 1)

    @property
    def guesses(self) -> bool:
        """Whether the best machine does no better than a guess at each output."""
        return self.rate > _IMPLAUSIBLE and not self.compresses(self.length)

    def compresses(self, length: float) -> bool:
        return length < self._search.worthwhile_length

    def length_of(self, state_of: vec[i32]) -> Generator[int, None, float]:
        """The description length of a rival machine."""
        return Search(self._votes.tree, 0, None, self._votes).length_of(state_of)

    def _keep(self, mapping: vec[i32], best: bool) -> None:
        if best:
            self.mapping = mapping
