"""The schedule: a greedy pass, then ever wider beams in turn with ruin and recreate."""

from collections.abc import Callable
from math import log
from typing import Final, final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i32, i64

from minfsm.analysis.task import Task, Work
from minfsm.core.tree import PrefixTree
from minfsm.engines.merge.beam import Beam
from minfsm.engines.merge.evidence import Evidence
from minfsm.engines.merge.hypothesis import Hypothesis
from minfsm.engines.merge.outline import Outline
from minfsm.engines.merge.prior import plain_prior
from minfsm.engines.merge.rebuilding import Ruin

_QUOTA: Final = 2000
K: dict[str, float] = dict(lam=1.0, sp=0.0, T=1.0, w=4, lns=1.0, pat=150, v=0, th=1, maxw=20000)


@final
class Search:
    def __init__(
        self,
        tree: PrefixTree,
        margins: vec[i32],
        seed: int,
        found: Callable[[vec[i32], bool], None],
    ) -> None:
        self.tree = tree
        self.found = found
        self.random = Random(seed)
        self.evidence = Evidence(tree, margins)
        self.prior = plain_prior(len(tree.inputs.symbols), len(tree.outputs.symbols))
        self.hypothesis = Hypothesis(self.evidence, plain_prior(1, 1))
        self.best: Outline | None = None
        self.best_length = 1e30
        self.fewest: i64 = tree.size + 1
        self.latest: Outline | None = None
        self.latest_length = 1e30
        self.reported: i64 = 0
        self.observations = 0
        self.improved: i64 = 0
        self.smallest = vec[i32]()
        self.rate = 0.1
        if len(margins):
            self.observations = sum([int(m) for m in margins])
            self.evidence.expect_noise(self.rate)
        self.stat: dict[str, list[int]] = {}

    def greedy(self) -> Work:
        beam = Beam(self.hypothesis, 1, self.tree.size)
        beam.thrift = 1.0
        yield from self._follow(beam)

    def improve(self) -> Work:
        width = 1
        hypothesis = self.hypothesis
        while width < K["maxw"] and not self._stalled():
            yield from self._fit_prior()
            width *= 3
            start = hypothesis.work
            hypothesis.retract_to(0)
            beam = Beam(hypothesis, width, self._most_states())
            beam.patience = K["pat"]
            yield from self._follow(beam)
            self._say(f"beam {width} {self.latest_length:.1f} levels {len(beam.levels)}")
            if self._compresses():
                yield from self._fit_prior()
                yield from self._rebuild(int(K["lns"] * float(hypothesis.work - start)))
                self._say("lns")

    def _say(self, what: str) -> None:
        if K["v"] and self.best is not None:
            print(
                what,
                "work",
                self.hypothesis.work,
                "best",
                self.best.states,
                round(self.best_length, 1),
                "null",
                round(self.evidence.total_surprise),
                "fewest",
                self.fewest,
                self.best.outvoted,
                self.prior.doubts,
            )

    def _compresses(self) -> bool:
        return self.best_length < self.evidence.total_surprise

    def _most_states(self) -> i64:
        assert self.best is not None
        return self.best.states + self.best.states // 4 + 4

    def _rebuild(self, budget: int) -> Work:
        hypothesis = self.hypothesis
        start = hypothesis.work
        current, length = self.best, self.best_length
        assert current is not None
        while hypothesis.work < start + budget:
            ruin = Ruin(current, self.random)
            beam = ruin.beam(
                hypothesis, 1 + self.random.randrange(int(K["w"])), self._most_states()
            )
            beam.patience = K["pat"]
            beam.thrift = K["th"] * self.random.random()
            w0 = hypothesis.work
            yield from self._follow(beam)
            if len(ruin.moves) == 1:
                s = self.stat.setdefault(str(ruin.moves), [0, 0, 0])
                s[0] += 1
                s[1] += hypothesis.work - w0
                s[2] += self.latest_length < length - 0.01
            heat = K["T"] * (1.0 - float(hypothesis.work - start) / budget)
            if self.latest is not None and self.latest_length < length - heat * log(
                1.0 - self.random.random()
            ):
                current, length = self.latest, self.latest_length

    def _follow(self, beam: Beam) -> Work:
        hypothesis = self.hypothesis
        self.latest, self.latest_length = None, 1e30
        leader = -1e30
        while not beam.done:
            if beam.advance(self.reported + _QUOTA):
                if hypothesis.score > leader - 2 or hypothesis.folding.red_count < self.fewest:
                    leader = max(leader, hypothesis.score)
                    self._judge()
            if hypothesis.work >= self.reported + _QUOTA:
                yield self._spent()

    def _spent(self) -> int:
        before, self.reported = self.reported, self.hypothesis.work
        return int(self.reported - before)

    def _judge(self) -> None:
        outline = Outline(self.evidence)
        length = self.prior.describe(outline) + self._extra(outline)
        self.hypothesis.steps += 20 * len(outline.target)
        if length < self.latest_length:
            self.latest, self.latest_length = outline, length
        better = length < self.best_length - 1e-6
        if better:
            self.best, self.best_length = outline, length
        if better or outline.states < self.fewest:
            self.fewest = min(self.fewest, outline.states)
            self.hypothesis.steps += 5 * self.tree.size
            mapping = self.hypothesis.folding.mapping()
            if outline.states == self.fewest:
                self.smallest = mapping
            self.improved = self.hypothesis.work
            self.found(mapping, better)

    def _stalled(self) -> bool:
        floor = min(10 * self.tree.size * self.tree.size, 3_000_000)
        if not self._compresses() and self.tree.size > 200:
            floor *= 20
        return self.hypothesis.work > 4 * self.improved + floor

    def _extra(self, outline: Outline) -> float:
        extra = K["lam"] * outline.blind_steps() + K["sp"] * float(outline.states)
        if outline.outvoted:
            wrong, n = float(outline.outvoted), float(self.observations)
            extra += wrong * log(n / wrong * max(len(self.tree.outputs.symbols) - 1, 1)) + (
                n - wrong
            ) * log(n / (n - wrong))
        return extra

    def _fit_prior(self) -> Work:
        best = self.best
        assert best is not None
        length = self.prior.describe(best)
        for index in (3, 2, 1, 0, 6, 5, 4):
            for variant in self.prior.variants(index):
                tried = variant.describe(best)
                if tried < length:
                    self.prior, length = variant, tried
            self.hypothesis.steps += 100 * len(best.target)
            yield self._spent()
        self.best_length = length + self._extra(best)
        if self.prior.doubts != self.hypothesis.prior.doubts:
            self.hypothesis.retract_to(0)
            self.hypothesis.prior = type(self.prior)(
                self.prior.inputs, self.prior.outputs, self.prior.doubts
            )


def exact_search(task: Task) -> Search:
    return Search(task.tree, vec[i32](), task.options.seed, task.offer)
