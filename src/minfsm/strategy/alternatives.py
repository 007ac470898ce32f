"""Every smallest machine, what they agree on and what to record next, each found on demand."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from time import monotonic

from minfsm.analysis.experiments import suggest
from minfsm.analysis.mapping import Quotient
from minfsm.analysis.placement import states_of
from minfsm.analysis.task import Task, Work
from minfsm.core.growing import build_tree
from minfsm.core.machine import Machine, Transition
from minfsm.core.options import Options
from minfsm.core.result import Result
from minfsm.core.traces import Traces
from minfsm.engines.search import Search
from minfsm.strategy.clock import Clock
from minfsm.strategy.forcing import Agreement, Questions
from minfsm.strategy.searching import prepared_search

_UNPROVEN = "No machines are listed, since this one is not proven smallest."


def with_alternatives(result: Result, traces: Traces, options: Options, clock: Clock) -> Result:
    if result.status == "minimal":
        task = Task(build_tree(traces), options)
        return replace(result, alternatives=Listing(result.machine, task, clock))
    words: tuple[tuple[str, ...], ...] = ()
    if result.status == "consistent":
        words = suggest([result.machine], build_tree(traces))
    return replace(result, alternatives=_Unlisted(words), notes=(*result.notes, _UNPROVEN))


class _Unlisted:
    all_listed = False
    undecided = 0

    def __init__(self, suggestions: tuple[tuple[str, ...], ...]) -> None:
        self.suggestions = suggestions

    @property
    def machines(self) -> Iterator[Machine]:
        return iter(())

    def forced_in(self, machine: Machine) -> tuple[bool, ...]:
        return ()


class _Machines:
    """An iterator for `next`, on which every `for` loop starts afresh."""

    def __init__(self, listing: "Listing") -> None:
        self._listing = listing
        self._cursor = iter(self)

    def __iter__(self) -> Iterator[Machine]:
        listing = self._listing
        return (listing.found[at] for at in takewhile(listing.has, range(listing.cap)))

    def __next__(self) -> Machine:
        return next(self._cursor)


class Listing:
    """It may use the time that `infer` left over. Time between two requests does not count."""

    def __init__(self, machine: Machine, task: Task, clock: Clock) -> None:
        self.found = [machine]
        self.cap = task.options.max_machines
        self.machines = _Machines(self)
        self._task, self._clock = task, clock
        self._seconds_left = clock.remaining
        self._agreement = Agreement(machine, task.tree)
        self._search: Search | None = None
        self._finding = self._find()
        self._complete = False
        task.lower = machine.states

    def has(self, index: int) -> bool:
        """Search until the machine with this index is found, or cannot be."""

        def until_found() -> Work:
            while len(self.found) <= index and (work := next(self._finding, None)) is not None:
                yield work

        if len(self.found) <= index:
            self._run(until_found(), "listing the smallest machines")
        return index < len(self.found)

    @property
    def all_listed(self) -> bool:
        return not self.has(self.cap) and self._complete

    @property
    def undecided(self) -> int:
        forced = self._forced
        return len(self._agreement.unopposed - forced)

    def forced_in(self, machine: Machine) -> tuple[bool, ...]:
        """The machine may be the first one with transitions added, and so numbered anew."""
        theirs = states_of(machine, self._task.tree)
        names = self._agreement.names
        forced = {(theirs[names[step.source]], step.input) for step in self._forced}
        return tuple((step.source, step.input) in forced for step in machine.transitions)

    @cached_property
    def suggestions(self) -> tuple[tuple[str, ...], ...]:
        self.has(self.cap)
        return suggest(self.found, self._task.tree)

    @cached_property
    def _forced(self) -> set[Transition]:
        if self.all_listed:
            return self._agreement.unopposed
        if self._search is None:
            return set()
        questions = Questions(self._agreement, self._search.part)
        self._run(questions.ask(), "telling forced transitions from guesses")
        return questions.forced

    def _find(self) -> Work:
        tree, states = self._task.tree, self.found[0].states
        known = set(self.found)
        search = self._search = yield from prepared_search(tree, states)
        for event in search.mappings(states, every=True):
            if isinstance(event, int):
                yield event
            elif (machine := Quotient(tree, event).machine()) not in known:
                known.add(machine)
                self.found.append(machine)
                self._agreement.compare(machine)
                yield int(tree.size)
        self._complete = search.complete

    def _run(self, work: Work, activity: str) -> None:
        clock = self._clock
        if self._seconds_left:
            self._task.activity = activity
            clock.deadline = monotonic() + self._seconds_left
            with clock.catching_interrupt():
                clock.run(work, self._task)
            self._seconds_left = clock.remaining
