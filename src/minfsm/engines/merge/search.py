"""The schedule: a greedy pass, then ever wider beams in turn with ruin and recreate.

Until some machine describes the data more briefly than listing it would, seeding gets turns too.
The schedule follows counted work alone, so more time only continues it, and the best machine's
description never gets longer.
"""

from collections.abc import Callable, Generator, Iterable
from math import inf, log, pow, sqrt
from typing import Final, final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i32, i64

from minfsm.analysis.task import Work
from minfsm.analysis.voting import Votes
from minfsm.core.tree import ROOT, PrefixTree
from minfsm.engines.merge.beam import Beam
from minfsm.engines.merge.evidence import Evidence
from minfsm.engines.merge.homing import MOST_CANDIDATES, PASTS_TRIED, locate, stretches
from minfsm.engines.merge.hypothesis import STEPS_PER_UNIT, Hypothesis
from minfsm.engines.merge.judge import Judge
from minfsm.engines.merge.outline import Outline
from minfsm.engines.merge.prior import Prior, plain_prior
from minfsm.engines.merge.rebuilding import Ruin
from minfsm.engines.merge.seeding import Seeding

_QUOTA: Final = 2000
_WIDEST: Final = 16_000
_WIDEST_REBUILD: Final = 4
_SEEDED_WIDTH: Final = 3
_HOMING_WIDTH: Final = 10
# The brevity at which homing trusts a machine, and at which it looks no further.
_CONVINCING: Final = 0.7
_SETTLED: Final = 0.05
# Down to this brevity a machine may be half right, and seeding is worth one try.
_UNSEEDED: Final = 0.15
# Homing is tried on traces from this mean length, and alone from four times that.
_LONG_TRACE: Final = 50
# A greedy pass that scores this much worse than no machine at all has lost its way.
_LOST: Final = -200.0
# Rebuilding gets up to this many times a beam's work, while it alone brings improvement.
_MOST_REBUILDING: Final = 8
# Annealing starts from a heat of up to this many nats.
_MOST_HEAT: Final = 12.0
# A machine compresses the data if it takes at most this share of the length of a plain list.
_COMPRESSION: Final = 0.9
# The search has stalled if it has not gained this share for as long again, and some more.
_REAL_PROGRESS: Final = 0.015
_LEAST_WORK: Final = 3_000_000
_FEW_OBSERVATIONS: Final = 200
# A machine as brief as this gets at least (for exact data) and at most so many ruins in vain.
_CLEAR: Final = 0.3
_FEWEST_RUINS: Final = 60
_RUINS_PER_TRANSITION: Final = 60
# The noise rates that guide a beam. A higher one lets merely similar states merge.
_LEAST_RATE: Final = 0.002
_MOST_RATE: Final = 0.1


@final
class Search:
    def __init__(
        self,
        tree: PrefixTree,
        seed: int,
        found: Callable[[vec[i32], bool], None] | None,
        votes: Votes | None = None,
        rate: float = 0.0,
        most_states: int | None = None,
    ) -> None:
        """`found` is given each smaller or better mapping, and whether it is the best so far.

        With `votes`, outputs may be wrong: at this `rate`, or at one to be estimated if it is 0.
        """
        self.tree = tree
        self.found = found
        self.random = Random(seed)
        self.most_states: i64 = most_states or tree.size
        self.evidence = Evidence(tree, vec[i32]() if votes is None else votes.margins)
        self.hypothesis = Hypothesis(self.evidence, plain_prior(1, 1))
        self.judge = Judge(self.hypothesis, votes, rate)
        self.worthwhile_length = _COMPRESSION * self.evidence.total_surprise
        self.fewest: i64 = tree.size + 1
        self.smallest = vec[i32]()
        # The work when a machine first compressed, and work and length at the last real gain.
        self.compressed: i64 = 0
        self.improved: i64 = 0
        self.improved_to = inf
        self.idle_ruins: i64 = 0
        self.reported: i64 = 0
        self.seeded = False
        self._expect_noise()

    @property
    def compresses(self) -> bool:
        return self.judge.best_length < self.worthwhile_length

    @property
    def brevity(self) -> float:
        """The best machine's description length, as a share of a plain list's."""
        return self.judge.best_length / (self.evidence.total_surprise + 1.0)

    def greedy(self) -> Work:
        yield from self._follow(self._thrifty_beam(1))

    def first_machine(self) -> Work:
        """The greedy pass. If it loses its way, it takes turns with seeding."""
        hypothesis, beam = self.hypothesis, self._thrifty_beam(1)
        budget = max(self.tree.size, 10 * _QUOTA)
        while self.judge.best is None:
            machine = yield from self._follow(beam, hypothesis.work + budget)
            if machine is None and hypothesis.score < _LOST:
                yield from self._seed(hypothesis.work + 3 * budget)
                beam = self._thrifty_beam(1)
                budget *= 2

    def improve(self) -> Work:
        hypothesis, judge = self.hypothesis, self.judge
        width, rebuilding = 1, 1
        while not self._stalled():
            yield from self._learn_from_best()
            width = 2 * width + 1 if width < _WIDEST else 1
            start, length = hypothesis.work, judge.best_length
            hypothesis.retract_to(0)
            beam = self._bounded(Beam(hypothesis, width, self.most_states), self._likely_size())
            if self.evidence.noisy:
                beam.thrift = 0.5 * self.random.random()
            latest = yield from self._follow(beam)
            effort = hypothesis.work - start
            yield from self._seed(hypothesis.work + effort)
            if self.compresses:
                found_afresh = judge.best_length < length
                rebuilding = 1 if found_afresh else min(2 * rebuilding, _MOST_REBUILDING)
                yield from self._learn_from_best()
                yield from self._rebuild(self._best(), rebuilding * effort)
            elif self.evidence.noisy and latest:
                yield from self._rebuild(latest, effort)

    def length_of(self, state_of: vec[i32]) -> Generator[int, None, float]:
        """Price a machine that was found elsewhere, in place of searching."""
        hypothesis = self.hypothesis
        red_of = {int(state_of[ROOT]): 0}
        while not hypothesis.complete:
            state = int(state_of[i64(hypothesis.frontier[hypothesis.depth])])
            hypothesis.decide(hypothesis.depth, red_of.setdefault(state, len(red_of)))
            if hypothesis.work >= self.reported + _QUOTA:
                yield self._spent()
        outline = self.judge.outline()
        yield from self._fit_prior(outline)
        return outline.length

    def _bounded(self, beam: Beam, states: i64) -> Beam:
        """Have the beam give up where it has no hope of beating a machine of this size."""
        beam.most_states = min(self.most_states, states + states // 4 + 4)
        beam.may_give_up = True
        self._expect_noise()
        return beam

    def _likely_size(self) -> i64:
        if self.compresses or not self.evidence.noisy:
            return self._best().states
        # A guess. If it is small, the beam must close its loops early, and they test all the data.
        return i64(sqrt(self.evidence.slots) * pow(10.0, self.random.random()) / 6.0)

    def _thrifty_beam(self, width: i64) -> Beam:
        self.hypothesis.retract_to(0)
        beam = Beam(self.hypothesis, width, self.most_states)
        beam.thrift = 1.0
        return beam

    def _seed(self, until: i64) -> Work:
        """Look for the states by other means. If that succeeds, a beam builds a machine on them."""
        tree = self.tree
        mean_length = tree.size // max(i64(tree.weight[ROOT]), 1)
        while self.hypothesis.work < until and self.brevity > _SETTLED:
            if mean_length > _LONG_TRACE + self.random.randrange(3 * _LONG_TRACE):
                hints = yield from self._hints_by_homing()
            elif self.evidence.noisy or self.brevity < (_COMPRESSION if self.seeded else _UNSEEDED):
                return
            else:
                self.seeded = True
                seeding = Seeding(tree, self.evidence.slots, self.evidence.total_surprise)
                yield from self._charged(seeding.run(self.random))
                hints = seeding.hints() if seeding.took_off else vec[i32]()
            if len(hints):
                beam = self._thrifty_beam(_SEEDED_WIDTH)
                beam.hints = hints
                yield from self._follow(beam, self.hypothesis.work + 5 * tree.size + 50 * _QUOTA)

    def _hints_by_homing(self) -> Generator[int, None, vec[i32]]:
        votes = Votes(stretches(self.tree, self.random))
        self.hypothesis.steps += 5 * PASTS_TRIED * min(self.tree.size, MOST_CANDIDATES)
        # A stretch that began in another state looks like noise.
        tolerant = self.evidence.noisy or self.random.randrange(2) == 0
        helper = Search(votes.tree, 0, None, votes if tolerant else None)
        beam = Beam(helper.hypothesis, _HOMING_WIDTH, i64(2 * sqrt(votes.tree.size)))
        beam.may_give_up = True
        yield from self._charged(helper._follow(beam, 10 * votes.tree.size))
        if helper.brevity > _CONVINCING:
            return vec[i32]()
        yield from self._charged(helper._rebuild(helper._best(), 4 * helper.hypothesis.work))
        return locate(self.tree, helper._best())

    def _charged(self, work: Iterable[int]) -> Work:
        """Count work that is done on other foldings."""
        for done in work:
            self.hypothesis.steps += STEPS_PER_UNIT * done
            yield self._spent()
        yield self._spent()

    def _rebuild(self, current: Outline, budget: i64) -> Work:
        """Simulated annealing over ruins, cooling to nothing as the budget runs out."""
        hypothesis, random = self.hypothesis, self.random
        end = hypothesis.work + budget
        first_heat = _MOST_HEAT * random.random()
        while hypothesis.work < end and len(current.target) and not self._stalled():
            beam = Ruin(current, random, self.evidence.noisy and self.compresses).beam(
                hypothesis, 1 + random.randrange(_WIDEST_REBUILD)
            )
            beam.thrift = random.random()
            self.idle_ruins += 1
            rebuilt = yield from self._follow(self._bounded(beam, current.states))
            heat = first_heat * max(0.0, float(end - hypothesis.work) / float(budget))
            if rebuilt and rebuilt.length < current.length - heat * log(1.0 - random.random()):
                current = rebuilt

    def _follow(self, beam: Beam, until: i64 = 1 << 62) -> Generator[int, None, Outline | None]:
        """Run the beam, and return the best of the machines that it finished."""
        hypothesis = self.hypothesis
        chosen: Outline | None = None
        leader = -1e30
        while not beam.done and hypothesis.work < until:
            finished = beam.advance(self.reported + _QUOTA)
            smaller = hypothesis.folding.red_count < self.fewest
            if finished and (smaller or hypothesis.score > leader - 2):
                leader = max(leader, hypothesis.score)
                outline = self._offer()
                if chosen is None or outline.length < chosen.length:
                    chosen = outline
            if hypothesis.work >= self.reported + _QUOTA:
                yield self._spent()
        return chosen

    def _offer(self) -> Outline:
        hypothesis = self.hypothesis
        outline = self.judge.outline()
        better = self.judge.takes_the_lead(outline)
        if better or outline.states < self.fewest:
            hypothesis.steps += 5 * self.tree.size
            mapping = hypothesis.folding.mapping()
            if outline.states <= self.fewest:
                self.fewest, self.smallest = outline.states, mapping
            if outline.length < (1.0 - _REAL_PROGRESS) * self.improved_to:
                self.improved, self.improved_to = hypothesis.work, outline.length
                self.idle_ruins = 0
                if self.compresses and not self.compressed:
                    self.compressed = hypothesis.work
            if self.found is not None:
                self.found(mapping, better)
        return outline

    def _learn_from_best(self) -> Work:
        """Guide further search by the best machine's prior."""
        prior = yield from self._fit_prior(self._best())
        self.judge.prior = prior
        if prior.doubts != self.hypothesis.prior.doubts:
            self.hypothesis.retract_to(0)
            self.hypothesis.prior = Prior(prior.inputs, prior.outputs, prior.doubts)

    def _fit_prior(self, outline: Outline) -> Generator[int, None, Prior]:
        prior = self.judge.prior
        for prior in self.judge.fit_prior(outline):  # noqa: B007
            if self.hypothesis.work >= self.reported + _QUOTA:
                yield self._spent()
        return prior

    def _expect_noise(self) -> None:
        """No one setting suits all data, so each beam draws its own."""
        votes, rate, suspicion = self.judge.votes, _MOST_RATE, 0.0
        if votes is None:
            return
        if self.compresses:
            rate = min(float(self._best().outvoted + 1) / float(votes.observations + 2), rate)
            suspicion = self.random.random()
        rate = (self.judge.rate or rate) * (0.3 + 0.7 * self.random.random())
        self.evidence.expect_noise(max(rate, _LEAST_RATE), suspicion)

    def _stalled(self) -> bool:
        if self.brevity < _CLEAR:
            most = _RUINS_PER_TRANSITION * len(self._best().target)
            fewest: i64 = 0 if self.evidence.noisy else _FEWEST_RUINS
            if not fewest <= self.idle_ruins < most:
                return self.idle_ruins >= most
        least = min(10 * self.tree.size * self.tree.size, _LEAST_WORK)
        if not self.compresses and self.evidence.slots > _FEW_OBSERVATIONS:
            # Sparse data shows no progress at all until the machine is nearly found.
            least *= 20
        return self.hypothesis.work > 2 * self.improved - self.compressed + least

    def _best(self) -> Outline:
        assert self.judge.best is not None
        return self.judge.best

    def _spent(self) -> int:
        before, self.reported = self.reported, self.hypothesis.work
        return int(self.reported - before)
