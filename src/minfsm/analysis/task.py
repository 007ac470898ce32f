"""The interval that engines narrow: proven lower bound ≤ minimum ≤ smallest machine so far."""

from collections.abc import Generator
from typing import TYPE_CHECKING, Any

from minfsm.analysis.mapping import Quotient
from minfsm.core.options import Options
from minfsm.core.traces import Traces
from minfsm.core.tree import PrefixTree

if TYPE_CHECKING:
    from librt.vecs import vec
    from mypy_extensions import i32


class Task:
    def __init__(self, tree: PrefixTree, options: Options, traces: Traces | None = None) -> None:
        self.tree = tree
        # What the tree was built from, for an engine that weighs each observation.
        self.traces = traces
        self.options = options
        self.lower = 1
        # The nodes whose outputs set apart the members of a clique, if that gave the bound.
        self.witnesses: list[int] = []
        self.smallest: Quotient | None = None
        self.preferred: Quotient | None = None
        # The description length of `preferred` as a share of a plain list of the observations',
        # and whether more work has stopped improving it.
        self.brevity = 1.0
        self.settled = False
        self.stats: dict[str, Any] = {}
        self.notes: list[str] = []
        # A few words for the progress line.
        self.activity = ""

    @property
    def upper(self) -> int:
        """The size of the smallest machine offered, or one more than the tree's."""
        return int(self.smallest.states if self.smallest else self.tree.size + 1)

    @property
    def finished(self) -> bool:
        """Whether the minimum is known, or known to be above `max_states`."""
        return self.lower >= self.upper or self.lower > (self.options.max_states or self.lower)

    @property
    def answer(self) -> Quotient | None:
        """The machine to report: a smallest one once that is proven, else the best predictor."""
        cap = self.options.max_states or self.tree.size
        most = min(self.upper, cap) if self.finished else cap
        if self.preferred and self.preferred.states <= most:
            return self.preferred
        return self.smallest if self.upper <= cap else None

    def offer(self, state_of: "vec[i32]", preferred: bool = False) -> None:
        """Hand in a node-to-state mapping, which is checked and kept, so do not reuse it.

        `preferred` marks the best predictor so far. Short of a proof, it is the answer.
        """
        candidate = Quotient(self.tree, state_of)
        if candidate.states < self.upper:
            self.smallest = candidate
        if preferred:
            self.preferred = candidate

    def refute(self, size: int) -> None:
        """Record a proof that no machine of `size` states or fewer fits."""
        self.lower = max(self.lower, size + 1)


Work = Generator[int, None, None]
"""A computation that pauses every few milliseconds and says how much it did since the last.

Work is counted, never clocked, so that runs repeat; a unit is roughly a microsecond. At the
time limit the generator is closed, and may offer what it has in a `finally`.
"""
