"""Ruin and recreate: forget some of a machine's transitions and decide them again.

The first time, a transition was decided before most of the machine existed. The second time
the rest of the machine is in place, so its traces are compared along their whole length.
"""

from typing import Final, final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i32, i64

from minfsm.core.tree import NONE
from minfsm.engines.merge.beam import Beam
from minfsm.engines.merge.hypothesis import Hypothesis
from minfsm.engines.merge.outline import Outline


@final
class Ruin:
    """A random choice of transitions to forget."""

    def __init__(self, outline: Outline, random: Random) -> None:
        self.outline = outline
        self.random = random
        self.forgotten = vec[bool]([False] * len(outline.target))
        # The transition that must get another target, or NONE.
        self.banned: i64 = NONE
        self.visits = vec[i32]([0] * outline.states)
        for edge in range(len(outline.target)):
            self.visits[i64(outline.target[edge])] += outline.traffic[edge]
        self.moves: list[int] = []
        for _ in range(1 + random.randrange(3)):
            self._forget_some()

    def _forget_some(self) -> None:
        outline, random, forgotten = self.outline, self.random, self.forgotten
        edges = len(forgotten)
        move = random.randrange(6)
        self.moves.append(move)
        if move == 0:
            # A quiet state, which may only make up for a wrong turn on the way to it.
            state = self._quiet_state()
            near = vec[bool]([False] * outline.states)
            near[state] = True
            for edge in range(edges):
                if i64(outline.target[edge]) == state:
                    near[i64(outline.source[edge])] = True
            for edge in range(edges):
                if near[i64(outline.target[edge])] and (
                    i64(outline.target[edge]) == state or random.random() < 0.7
                ):
                    forgotten[edge] = True
        elif move == 1:
            state = self._quiet_state()
            for edge in range(edges):
                if i64(outline.target[edge]) == state:
                    forgotten[edge] = True
        elif move == 2:
            most = outline.traffic[random.randrange(edges)]
            share = random.random()
            for edge in range(edges):
                if outline.traffic[edge] <= most and random.random() < share:
                    forgotten[edge] = True
        elif move == 3:
            self.banned = random.randrange(edges)
            forgotten[self.banned] = True
        elif move == 4:
            most = self.visits[self._quiet_state()]
            for edge in range(edges):
                if self.visits[i64(outline.target[edge])] <= most:
                    forgotten[edge] = True
        else:
            for _ in range(1 + random.randrange(8)):
                forgotten[random.randrange(edges)] = True

    def _quiet_state(self) -> i64:
        first = self.random.randrange(self.outline.states)
        second = self.random.randrange(self.outline.states)
        return first if self.visits[first] < self.visits[second] else second

    def beam(self, hypothesis: Hypothesis, width: i64, most_states: i64) -> Beam:
        """Repeat the decisions that are remembered, and leave the others to a beam."""
        outline, folding = self.outline, hypothesis.folding
        red_of = vec[i32]([NONE] * outline.states)
        state_of = vec[i32]([0] * outline.states)
        red_of[0] = 0
        reds: i64 = 1
        banned_edge: i64 = NONE
        position: i64 = 0
        while position < hypothesis.frontier_end:
            blue = i64(hypothesis.frontier[position])
            source = i64(state_of[hypothesis.source(blue)])
            edge = i64(outline.transition[source * outline.inputs + i64(folding.input[blue])])
            state = i64(outline.target[edge])
            target = reds if red_of[state] == NONE else i64(red_of[state])
            # Decisions that the hypothesis already holds can stay, up to the first that differs.
            if position < hypothesis.depth and (
                self.forgotten[edge] or hypothesis.decisions[position].target != target
            ):
                hypothesis.retract_to(position)
                continue
            if edge == self.banned:
                banned_edge = blue
            if not self.forgotten[edge]:
                if target == reds:
                    red_of[state], state_of[reds] = i32(reds), i32(state)
                    reds += 1
                if position >= hypothesis.depth:
                    hypothesis.decide(position, target)
            position += 1
        hypothesis.steps += 100 + 4 * position
        beam = Beam(hypothesis, width, most_states)
        if banned_edge != NONE:
            beam.banned_edge = banned_edge
            beam.banned_target = i64(red_of[i64(outline.target[self.banned])])
        return beam
