"""What machines tend to look like, fitted to the one at hand.

In a random machine a transition leads anywhere. In a real one it often loops, or leads where
others with the same input and output do, and the input alone often tells the output. The prior
codes a machine transition by transition, each in the light of those before it.
"""

from math import log
from typing import Final, final

from mypy_extensions import i64

from minfsm.core.alphabet import UNKNOWN
from minfsm.engines.merge.outline import Outline
from minfsm.engines.merge.predictor import LEVELS, Predictor

_LOOP: Final = 0
_DOUBTS: Final = (0.0, 0.3, 1.0, 3.0, 10.0, 30.0)
# Nats that a level of context must save to be used.
_PRICE_OF_LEVEL: Final = 3.0


@final
class Prior:
    def __init__(self, inputs: i64, outputs: i64, doubts: list[float]) -> None:
        self.inputs = inputs
        self.outputs = outputs
        self.doubts = doubts
        self.targets = Predictor(doubts[:LEVELS])
        self.labels = Predictor(doubts[LEVELS:])
        self.source: i64 = 0

    def variants(self, index: int) -> "list[Prior]":
        """The priors that differ from this one in one doubt."""
        before, after = self.doubts[:index], self.doubts[index + 1 :]
        others = [doubt for doubt in _DOUBTS if doubt != self.doubts[index]]
        return [Prior(self.inputs, self.outputs, [*before, doubt, *after]) for doubt in others]

    def select(self, source: i64, symbol: i64, output: i64) -> None:
        """Say which transition the next calls are about."""
        self.source = source
        if not self.targets.idle:
            self.targets.select(source, output + 1, (output + 1) * self.inputs + symbol)

    def cost(self, target: i64, known: i64, unseen: float) -> float:
        """Nats to name the target, where the states below `known` have been named before."""
        each = 1.0 / (float(known) + unseen)
        if target == self.source:
            return -log(self.targets.chance(_LOOP, each) + self.targets.chance(target + 1, 0.0))
        return -log(self.targets.chance(target + 1, each * unseen if target == known else each))

    def add(self, target: i64) -> None:
        self.targets.add(_LOOP if target == self.source else target + 1)

    def describe(self, outline: Outline) -> float:
        """The machine's description length in nats."""
        length = 0.0
        for doubt in self.doubts:
            length += _PRICE_OF_LEVEL if doubt else 0.0
        known: i64 = 1
        length += self._describe_output(0, self.inputs, i64(outline.initial_output))
        for edge in range(len(outline.target)):
            source, symbol = i64(outline.source[edge]), i64(outline.input[edge])
            target, output = i64(outline.target[edge]), i64(outline.output[edge])
            if outline.mealy or target == known:
                length += self._describe_output(source, symbol, output)
            self.select(source, symbol, output if outline.mealy else UNKNOWN)
            length += self.cost(target, known, float(outline.states - known))
            self.add(target)
            if target == known:
                known += 1
        self.targets.undo_to(0)
        self.labels.undo_to(0)
        return length

    def _describe_output(self, source: i64, symbol: i64, output: i64) -> float:
        if output == UNKNOWN:
            return 0.0
        self.labels.select(source, symbol, source)
        chance = self.labels.chance(output, 1.0 / float(self.outputs))
        self.labels.add(output)
        return -log(chance)


def plain_prior(inputs: i64, outputs: i64) -> Prior:
    """The prior of a random machine."""
    return Prior(inputs, max(outputs, 1), [0.0] * (2 * LEVELS))
