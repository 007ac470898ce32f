"""Choosing among finished machines by description length, in nats.

The length is that of the machine, under a prior fitted to it, and of the observations that it
calls wrong. For exact data there is a charge, instead, for traces that would run off its
transitions; under noise that would make rare states look like errors.
"""

from collections.abc import Iterator
from math import inf, log
from typing import Final, final

from mypy_extensions import i64

from minfsm.analysis.voting import Votes
from minfsm.engines.merge.hypothesis import Hypothesis
from minfsm.engines.merge.outline import Outline
from minfsm.engines.merge.prior import Prior, plain_prior

# Nats for each trace that would run into an absent transition, and lose all its later outputs.
_PRICE_OF_BLINDNESS: Final = 2.0
# A machine this far behind the best is not worth counting its wrong observations exactly.
_OUT_OF_THE_RUNNING: Final = 10.0
# The most specific contexts are fitted first, those of targets before those of outputs.
_FITTING_ORDER: Final = (3, 2, 1, 0, 6, 5, 4)


@final
class Judge:
    def __init__(self, hypothesis: Hypothesis, votes: Votes | None, rate: float) -> None:
        """`rate` is the chance of a wrong output, or 0 if each machine implies its own."""
        self.hypothesis = hypothesis
        self.votes = votes
        self.rate = rate
        tree = hypothesis.folding.tree
        self.outputs: i64 = len(tree.outputs.symbols)
        self.prior = plain_prior(len(tree.inputs.symbols), self.outputs)
        self.best: Outline | None = None

    @property
    def best_length(self) -> float:
        best = self.best
        return inf if best is None else best.length

    def outline(self) -> Outline:
        """The finished hypothesis, priced."""
        hypothesis, votes = self.hypothesis, self.votes
        outline = Outline(hypothesis.evidence)
        hypothesis.steps += 20 * len(outline.target)
        machine = self.prior.describe(outline)
        if votes is not None:
            outline.outvoted += votes.dissenting
            # The running count is exact for two outputs, and may be too low for more.
            promising = machine + self._beyond(outline) < self.best_length + _OUT_OF_THE_RUNNING
            if self.outputs > 2 and outline.outvoted and promising:
                outline.outvoted = votes.outvoted(hypothesis.folding.mapping())
                hypothesis.steps += 10 * votes.tree.size
        outline.length = machine + self._beyond(outline)
        return outline

    def takes_the_lead(self, outline: Outline) -> bool:
        if outline.length >= self.best_length - 1e-6:
            return False
        self.best = outline
        return True

    def fit_prior(self, outline: Outline) -> Iterator[Prior]:
        """Ever more suitable priors. At the end the machine is priced under the last of them."""
        prior = self.prior
        length = prior.describe(outline)
        for index in _FITTING_ORDER:
            for variant in prior.variants(index):
                tried = variant.describe(outline)
                if tried < length:
                    prior, length = variant, tried
                self.hypothesis.steps += 20 * len(outline.target)
                yield prior
        outline.length = length + self._beyond(outline)

    def _beyond(self, outline: Outline) -> float:
        """The part of the length besides the machine's."""
        if self.votes is None:
            return _PRICE_OF_BLINDNESS * outline.blind_steps()
        if outline.outvoted == 0:
            return 0.0
        wrong, total = float(outline.outvoted), float(self.votes.observations)
        rate = self.rate or min(wrong / total, 0.999)
        others = float(max(self.outputs - 1, 1))
        return wrong * log(others / rate) - (total - wrong) * log(1.0 - rate)
