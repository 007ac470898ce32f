"""From traces to a verdict, when some outputs may be wrong.

Two explanations compete by description length: the exact one, found just as it is without noise,
and one that may call observations wrong. The second must win clearly, so that clean data keeps
its answer.
"""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from math import inf

from minfsm.analysis.placement import states_of
from minfsm.analysis.replay import replay
from minfsm.analysis.task import Task, Work
from minfsm.analysis.voting import Votes
from minfsm.core.errors import EngineError
from minfsm.core.options import Options
from minfsm.core.result import Result
from minfsm.core.traces import Traces
from minfsm.engines.merge.tolerant import TolerantSearch
from minfsm.strategy.clock import Clock
from minfsm.strategy.solving import conclude, exact_work, solve

MOST_SUSPECTS = 100_000
# Nats by which noise must explain the data better: at all, and for each per cent of noise, which
# keeps a handful of observations from being explained away.
_MARGIN = 8.0
_MARGIN_PER_PERCENT = 1.0
# And for each suspect, and each nat of pattern among them, which tells of rare states.
_MARGIN_PER_SUSPECT = 2.0
_MARGIN_PER_PATTERN = 20.0
_FIRST_ROUND = 20_000
_TRAILING_SHARE = 0.15


def solve_noisy(traces: Traces, options: Options, clock: Clock) -> Result:
    if options.noise == 0:
        return solve(traces, options, clock)
    votes = Votes(traces)
    task = Task(votes.tree, options, traces)
    if options.engine == "evolve":
        from minfsm.strategy.evolving import evolve_approximate

        machine, task.stats = evolve_approximate(traces, options, clock)
    else:
        contest = _Contest(task, votes)
        if not clock.run(contest.run(), task):
            task.notes.append(clock.stop_note)
        if contest.exact_wins():
            return replace(conclude(task, traces), noise_rate=0.0)
        machine = votes.machine(contest.tolerant.mapping)
    report = replay(machine, traces, keep=MOST_SUSPECTS)
    if report.fits:
        task.offer(states_of(machine, task.tree), preferred=True)
        return replace(conclude(task, traces), noise_rate=0.0)
    if report.unknowns or report.lost_traces:
        raise EngineError("an engine's answer has no output for some observation")
    return Result(
        "approximate",
        machine,
        min(task.lower, machine.states),
        report.mismatches,
        stats=task.stats,
        notes=tuple(task.notes),
        support=report.support,
        noise_rate=report.mismatches / report.observations,
        suspects=tuple(sorted(report.first_mismatches, key=lambda suspect: suspect[:3])),
    )


class _Contest:
    def __init__(self, task: Task, votes: Votes) -> None:
        self.tolerant = TolerantSearch(votes, task.options)
        self._task = task
        self._votes = votes
        self._priced: object = None
        self._exact_length = inf

    def run(self) -> Work:
        """Ever longer rounds of work, most of it for the explanation that leads."""
        with closing(self.tolerant.run()) as tolerant:
            if self._votes.dissenting:
                yield from tolerant
                return
            with closing(exact_work(self._task)) as exact:
                lanes, budget = [exact, tolerant], float(_FIRST_ROUND)
                while lanes:
                    trailing = self._trailing(exact, tolerant) if len(lanes) > 1 else None
                    last_chance = tolerant not in lanes
                    for lane in list(lanes):
                        share = _TRAILING_SHARE if lane is trailing else 1.0
                        if (yield from _turn(lane, share * budget)):
                            lanes.remove(lane)
                    yield from self._price_exact()
                    if last_chance and not self._exact_leads():
                        return
                    if tolerant in lanes:
                        budget *= 1.5

    def exact_wins(self) -> bool:
        for _ in self._price_exact():
            pass
        return self._exact_leads()

    def _trailing(self, exact: Work, tolerant: Work) -> Work | None:
        """Neither trails while neither has found any structure in the data."""
        if self.tolerant.compresses(min(self._exact_length, self.tolerant.length)):
            return tolerant if self._exact_leads() else exact
        return None if self._task.options.noise == "auto" else exact

    def _exact_leads(self) -> bool:
        tolerant = self.tolerant
        margin = _MARGIN + _MARGIN_PER_PERCENT * 100 * tolerant.rate
        # An exact machine that merely memorises the data gets no more benefit of the doubt.
        if tolerant.compresses(self._exact_length):
            margin += _MARGIN_PER_SUSPECT * tolerant.suspects
            margin += _MARGIN_PER_PATTERN * self._votes.pattern_in_errors(tolerant.mapping)
        return self._exact_length < (inf if tolerant.guesses else tolerant.length + margin)

    def _price_exact(self) -> Work:
        task = self._task
        answer = task.answer
        if answer is not None and answer is not self._priced:
            self._exact_length = yield from self.tolerant.length_of(answer.state_of)
            self._priced = answer


def _turn(lane: Work, budget: float) -> Generator[int, None, bool]:
    """Pass on this much of the lane's work, and say whether it came to its end."""
    while budget > 0:
        work = next(lane, None)
        if work is None:
            return True
        budget -= work
        yield work
    return False
