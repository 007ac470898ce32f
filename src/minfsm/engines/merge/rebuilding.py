"""Ruin and recreate: forget some of a machine's transitions and decide them again.

The first time, a transition was decided before most of the machine existed. The second time
the rest of the machine is in place, so its traces are compared along their whole length.
"""

from typing import final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i32, i64

from minfsm.core.tree import NONE
from minfsm.engines.merge.beam import EVERY_STATE, Beam
from minfsm.engines.merge.hypothesis import Hypothesis
from minfsm.engines.merge.outline import Outline


@final
class Ruin:
    """A random choice of transitions to forget."""

    def __init__(self, outline: Outline, random: Random, may_split: bool) -> None:
        self.outline = outline
        self.random = random
        self.edges = len(outline.target)
        self.forgotten = vec[bool]([False] * self.edges)
        # The transition that must get another target, or NONE; and whether that is a new state.
        self.banned: i64 = NONE
        self.splits = False
        self.visits = vec[i32]([0] * outline.states)
        for edge in range(self.edges):
            self.visits[i64(outline.target[edge])] += outline.traffic[edge]
        if may_split and random.randrange(3) == 0:
            # Under noise no clash ever forces a missing state into being.
            self._ban_one()
            self.splits = True
            return
        for _ in range(1 + random.randrange(3)):
            self._forget_some()

    def _forget_some(self) -> None:
        move = self.random.randrange(6)
        if move < 2:
            self._forget_quiet_state(0.7 if move else 0.0)
        elif move == 2:
            self._forget_quiet_transitions()
        elif move == 3:
            self._forget_all_quiet_states()
        elif move == 4:
            self._ban_one()
        else:
            for _ in range(1 + self.random.randrange(8)):
                self.forgotten[self.random.randrange(self.edges)] = True

    def _forget_quiet_state(self, share_of_approaches: float) -> None:
        """Such a state may only make up for a wrong turn a step earlier."""
        outline, state = self.outline, self._quiet_state()
        leads_there = vec[bool]([False] * outline.states)
        for edge in range(self.edges):
            if i64(outline.target[edge]) == state:
                self.forgotten[edge] = leads_there[i64(outline.source[edge])] = True
        for edge in range(self.edges):
            if (
                leads_there[i64(outline.target[edge])]
                and self.random.random() < share_of_approaches
            ):
                self.forgotten[edge] = True

    def _forget_quiet_transitions(self) -> None:
        traffic, random = self.outline.traffic, self.random
        most, share = traffic[random.randrange(self.edges)], random.random()
        for edge in range(self.edges):
            if traffic[edge] <= most and random.random() < share:
                self.forgotten[edge] = True

    def _forget_all_quiet_states(self) -> None:
        most = self.visits[self._quiet_state()]
        for edge in range(self.edges):
            if self.visits[i64(self.outline.target[edge])] <= most:
                self.forgotten[edge] = True

    def _ban_one(self) -> None:
        self.banned = self.random.randrange(self.edges)
        self.forgotten[self.banned] = True

    def _quiet_state(self) -> i64:
        first = self.random.randrange(self.outline.states)
        second = self.random.randrange(self.outline.states)
        return first if self.visits[first] < self.visits[second] else second

    def beam(self, hypothesis: Hypothesis, width: i64) -> Beam:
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
        beam = Beam(hypothesis, width, folding.tree.size)
        if banned_edge != NONE:
            beam.banned_edge = banned_edge
            former = i64(red_of[i64(outline.target[self.banned])])
            beam.banned_target = EVERY_STATE if self.splits else former
        return beam
