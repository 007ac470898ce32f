"""Which of a smallest machine's transitions every other smallest machine has too.

Machines number their states differently, so a state is named by the shortest observed prefix
that reaches it; if several names lead to one state of another machine, the first counts. That
machine agrees with a transition if it goes from the same name to the same name, with the output.

One machine that disagrees shows a guess. To show a transition forced without listing every
machine, the search is asked for one that disagrees in each of the possible ways, and must fail.
"""

from collections.abc import Generator, Iterator
from itertools import combinations

from minfsm.analysis.incompatibility import Incompatibility
from minfsm.analysis.mapping import Quotient
from minfsm.analysis.placement import first_nodes, renumbered, states_of, with_leaves
from minfsm.analysis.sampling import Part
from minfsm.analysis.task import Work
from minfsm.core.alphabet import CLASH, UNKNOWN
from minfsm.core.columns import to_fields, unify
from minfsm.core.machine import Machine, Transition
from minfsm.core.tree import NONE, PrefixTree
from minfsm.engines.search.backtracking import Backtracker
from minfsm.engines.search.case import Split, Tactic, whole_case
from minfsm.engines.search.sweep import SLICE

# Every question gets this much work, then the open ones get more, so a hard one blocks no other.
_FIRST_BUDGET = 10_000
_BUDGET_GROWTH = 8
# In a large tree a name comes with this many of the steps before it.
_REACH = 32

_Answer = Generator[int, None, bool | None]
"""Work that ends with whether a claim holds of every smallest machine; None if cut short."""


class Agreement:
    def __init__(self, machine: Machine, tree: PrefixTree) -> None:
        self.machine, self.tree = machine, tree
        self.names = first_nodes(tree, states_of(machine, tree), machine.states)
        self.unopposed = set(machine.transitions)
        """The transitions that no machine compared so far disagrees with."""

    def compare(self, other: Machine) -> None:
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


class Questions:
    """Asked of a part of the tree: what no machine for the part does, none for the whole does."""

    def __init__(self, agreement: Agreement, part: Part) -> None:
        self.forced: set[Transition] = set()
        if part.tree is not part.whole:
            part.grow(agreement.names, _REACH)
        self._agreement, self._part, self._tree = agreement, part, part.tree
        self._states = agreement.machine.states
        self._graph = Incompatibility(part.tree)
        in_part = {node: index for index, node in enumerate(part.nodes)}
        self._names = [in_part[name] for name in agreement.names]
        self._budget = _FIRST_BUDGET
        # The states that no earlier name ever reaches. Being apart, they can seed every search.
        self._distinct = [0]

    def ask(self) -> Work:
        states = set(range(1, self._states))
        steps = set(self._agreement.unopposed)
        while steps := steps & self._agreement.unopposed:
            for state in sorted(states):
                if (answer := (yield from self._is_distinct(state))) is not None:
                    states.remove(state)
                    self._distinct += [state] * answer
            for step in sorted(steps):
                if step.target in states or step not in self._agreement.unopposed:
                    continue
                answer = step.target in self._distinct and (yield from self._has_target(step))
                if answer := answer and (yield from self._has_output(step)):
                    self.forced.add(step)
                if answer is not None:
                    steps.remove(step)
            self._budget *= _BUDGET_GROWTH

    def _is_distinct(self, state: int) -> _Answer:
        name, seeds = self._names[state], sorted(self._distinct)
        earlier = sum(seed < state for seed in seeds)
        answer = yield from self._rule_out(self._graph, seeds, Split(name, 0, earlier))
        for other in sorted(set(range(state)) - set(seeds)):
            answer = answer and (yield from self._rule_out(self._graph, [other], Split(name, 0, 1)))
        return answer

    def _has_target(self, step: Transition) -> _Answer:
        """The source's name and the input must lead nowhere but to the target's name."""
        tree, graph = self._tree, self._graph
        source, symbol = self._names[step.source], tree.inputs.codes[step.input]
        node = tree.child(source, symbol)
        if node == self._names[step.target]:
            return True
        if node == NONE:
            node = tree.size
            graph = Incompatibility(with_leaves(tree, [(source, symbol, UNKNOWN)]))
        seeds = [step.target, *(state for state in self._distinct if state != step.target)]
        elsewhere = Split(node, 1, min(len(seeds) + 1, self._states))
        return (yield from self._rule_out(graph, seeds, elsewhere))

    def _has_output(self, step: Transition) -> _Answer:
        """For each field of the output, the source must hold one of the nodes that show it.

        A further input, with one output at the source and another at those nodes, parts them.
        """
        tree, source = self._tree, self._names[step.source]
        for showing in self._nodes_showing(step):
            if source in showing:
                continue
            pairs = combinations(range(len(tree.outputs)), 2)
            one, other = next(pair for pair in pairs if tree.outputs.join(*pair) == CLASH)
            marks = [(node, len(tree.inputs), other) for node in showing]
            graph = Incompatibility(with_leaves(tree, [(source, len(tree.inputs), one), *marks]))
            *seeds, last = self._distinct
            new_state = Split(self._names[last], len(seeds), len(seeds) + 1)
            if not (answer := (yield from self._rule_out(graph, seeds, new_state))):
                return answer
        return True

    def _nodes_showing(self, step: Transition) -> Iterator[list[int]]:
        if step.output is None:
            return
        tree, symbol = self._tree, self._tree.inputs.codes[step.input]
        columns = tree.outputs.columns if tree.outputs.partial else ()
        seen = [
            (tree.parent[node], to_fields(tree.outputs.symbols[tree.output[node]], columns))
            for node in range(1, tree.size)
            if tree.input[node] == symbol and tree.output[node] != UNKNOWN
        ]
        for at, value in enumerate(to_fields(step.output, columns)):
            if value is not None:
                yield [node for node, fields in seen if fields[at] == value]

    def _rule_out(self, graph: Incompatibility, seeds: list[int], split: Split) -> _Answer:
        """Look for a machine that has the seeds apart and takes one of the split's options."""
        case = whole_case(self._states, [*(self._names[s] for s in seeds), split.node], Tactic())
        search = Backtracker(graph, case._replace(splits=(*case.splits[:-1], split)))
        limit = search.work + self._budget
        while not search.stopped:
            if search.work >= limit:
                return None
            search.advance(search.work + SLICE)
            yield SLICE
        if not search.found:
            return True
        trial = self._part.try_on_whole(renumbered(search.folding.mapping(), self._tree.size), 1)
        if not trial.misfits:
            self._agreement.compare(Quotient(self._agreement.tree, trial.state_of).machine())
        return False
