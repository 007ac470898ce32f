"""Which of a smallest machine's transitions every other smallest machine has too.

Machines number their states differently, so a state is named by the shortest observed prefix
that reaches it; if several names lead to one state of another machine, the first counts. That
machine agrees with a transition if it goes from the same name to the same name, with the output.

One machine that disagrees shows a guess. To show a transition forced without listing every
machine, the search is asked for one that parts two prefixes, or joins two names, and must fail.
"""

from array import array
from collections.abc import Generator, Sequence

from minfsm.analysis.folding import Folding
from minfsm.analysis.incompatibility import Incompatibility
from minfsm.analysis.mapping import Quotient
from minfsm.analysis.placement import first_nodes, states_of
from minfsm.analysis.sampling import Part
from minfsm.analysis.task import Work
from minfsm.core.alphabet import UNKNOWN
from minfsm.core.columns import unify
from minfsm.core.machine import Machine, Transition
from minfsm.core.tree import NONE, ROOT, PrefixTree
from minfsm.engines.search.backtracking import Backtracker
from minfsm.engines.search.case import Split, whole_case
from minfsm.engines.search.sweep import SLICE

# Every question gets this much work, then the open ones get more, so a hard one blocks no other.
_FIRST_BUDGET = 10_000
_BUDGET_GROWTH = 8
# In a large tree a name comes with this many of the steps before it.
_REACH = 32

_Answer = Generator[int, None, bool]


class Forcing:
    def __init__(self, machine: Machine, tree: PrefixTree) -> None:
        self.machine, self.tree = machine, tree
        self.state_of = states_of(machine, tree)
        self.names = first_nodes(tree, self.state_of, machine.states)
        self.unopposed = set(machine.transitions)
        """The transitions that no machine compared so far disagrees with."""

    def compare(self, other: Machine) -> Sequence[int]:
        """Take note of another smallest machine, and return the state that it gives each node."""
        state_of = states_of(other, self.tree)
        named = [state_of[name] for name in self.names]
        first_name = {theirs: ours for ours, theirs in reversed(list(enumerate(named)))}

        def agrees(step: Transition) -> bool:
            twin = other.step(named[step.source], step.input)
            if twin is None or first_name.get(twin.target) != step.target:
                return False
            if step.output is None or twin.output is None:
                return step.output is None
            return unify(step.output, twin.output, other.output_columns) == twin.output

        self.unopposed = set(filter(agrees, self.unopposed))
        return memoryview(state_of)


class Questions:
    """What holds in every smallest machine, as far as the search has shown it."""

    def __init__(self, forcing: Forcing, part: Part) -> None:
        self._forcing, self._part = forcing, part
        part.grow(forcing.names, _REACH)
        self._graph = Incompatibility(part.tree)
        self._in_part = {int(node): index for index, node in enumerate(part.nodes)}
        self._activity = array("f", [0.0]) * part.tree.size
        self._budget = _FIRST_BUDGET
        self._cut_short = False
        # Shown: which nodes always share a state, and the states that no earlier name reaches.
        self._together = Folding(forcing.tree)
        self._distinct = [0]
        # Not yet shown either way.
        self._open_states = list(range(1, forcing.machine.states))
        self._open_nodes = {int(part.nodes[node]): None for node in part.tree.breadth_first()}

    def is_forced(self, step: Transition) -> bool:
        together, names, tree = self._together, self._forcing.names, self._forcing.tree
        edge = together.edge(together.find(names[step.source]), tree.inputs.codes[step.input])
        if edge == NONE or together.find(edge) != together.find(names[step.target]):
            return False
        output = UNKNOWN if step.output is None else tree.outputs.codes[step.output]
        return step.target in self._distinct and output in (UNKNOWN, together.output[edge])

    def ask(self, machines: Sequence[Machine]) -> Work:
        for machine in machines:
            self._compare(machine)
            yield len(self._open_nodes)
        while True:
            self._cut_short = False
            for state in list(self._open_states):
                if state in self._open_states and (yield from self._is_distinct(state)):
                    self._open_states.remove(state)
                    self._distinct.append(state)
            for node in list(self._open_nodes):
                if node in self._open_nodes and self._matters(node):
                    yield from self._place(node)
            if not self._cut_short:
                return
            self._budget *= _BUDGET_GROWTH

    def _compare(self, other: Machine) -> None:
        names, ours = self._forcing.names, self._forcing.state_of
        theirs = self._forcing.compare(other)
        named = [theirs[name] for name in names]
        self._open_states = [s for s in self._open_states if named.index(named[s]) == s]
        self._open_nodes = {n: None for n in self._open_nodes if theirs[n] == named[ours[n]]}

    def _matters(self, node: int) -> bool:
        """Whether a step into or out of the node takes a transition that is still in doubt."""
        forcing, tree = self._forcing, self._forcing.tree
        name = forcing.names[forcing.state_of[node]]
        if self._together.find(node) == self._together.find(name):
            return False
        edges, child = [] if node == ROOT else [node], tree.first_child[node]
        while child != NONE:
            edges.append(child)
            child = tree.next_sibling[child]
        for edge in edges:
            source = forcing.state_of[tree.parent[edge]]
            step = forcing.machine.step(source, tree.inputs.symbols[tree.input[edge]])
            if step in forcing.unopposed and not self.is_forced(step):
                return True
        return False

    def _is_distinct(self, state: int) -> _Answer:
        name = self._forcing.names[state]
        seeds = sorted(self._distinct)
        earlier = sum(seed < state for seed in seeds)
        if not (yield from self._impossible(seeds, name, 0, earlier)):
            return False
        for other in sorted(set(range(state)) - set(seeds)):
            if not (yield from self._impossible([other], name, 0, 1)):
                return False
        return True

    def _place(self, node: int) -> Work:
        state = self._forcing.state_of[node]
        seeds = [state]
        if state in self._distinct:
            seeds += [other for other in self._distinct if other != state]
        end = min(len(seeds) + 1, self._forcing.machine.states)
        if (yield from self._impossible(seeds, node, 1, end)):
            self._together.fold(self._forcing.names[state], node)

    def _impossible(self, seeds: list[int], node: int, first: int, end: int) -> _Answer:
        """Whether no machine has the seeds apart and the node in one of these options for it."""
        forcing = self._forcing
        nodes = [self._in_part[n] for n in [*(forcing.names[seed] for seed in seeds), node]]
        case = whole_case(forcing.machine.states, nodes, self._activity, 0)
        splits = (*case.splits[:-1], Split(nodes[-1], first, end))
        search = Backtracker(self._graph, case._replace(splits=splits))
        limit = search.work + self._budget
        while not search.stopped and search.work < limit:
            search.advance(search.work + SLICE)
            yield SLICE
        outcome = search.outcome()
        self._activity = outcome.activity
        self._cut_short |= not search.stopped
        if outcome.mapping is None:
            return search.stopped
        trial = self._part.try_on_whole(outcome.mapping, 1)
        if not trial.misfits:
            self._compare(Quotient(forcing.tree, trial.state_of).machine())
        return False
