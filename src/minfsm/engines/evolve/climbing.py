"""Local search on a next-state table: redirect a transition, or split a state in two."""

from typing import Final, final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i32, i64

from minfsm.analysis.task import Work
from minfsm.engines.evolve.assignment import HOPELESS, NAT, START, Assignment
from minfsm.engines.evolve.cases import Cases
from minfsm.engines.evolve.chromosome import Grammar

_NODES_A_MICROSECOND: Final = 40
_QUOTA: Final = 100_000
# A trial is dropped once it has lost this much. Most are bad, and show it within a few nodes.
_GIVE_UP: Final[i64] = 5 * NAT
# While it deepens, the search sees little data, so a state must show some evidence for itself.
_EARLY_STATE_COST: Final[i64] = 2 * NAT


@final
class Climber:
    def __init__(self, cases: Cases, grammar: Grammar, random: Random) -> None:
        self.grammar = grammar
        self.random = random
        self.table = Assignment(cases, grammar.states)
        self.evaluations: i64 = 0

    def climb(self) -> Work:
        """Improve the loaded table until no single move does."""
        table, genes = self.table, self.grammar.transitions + 1
        order = self._shuffled(genes)
        turn: i64 = 0
        while True:
            idle: i64 = 0
            while idle < genes:
                turn = (turn + 1) % genes
                idle += 1
                if table.focus(i64(order[turn]) - 1) and self._retarget(False):
                    idle = 1
                if table.work > _QUOTA:
                    yield self.take_work()
            splits: list[tuple[int, int]] = []
            for gene in range(genes - 1):
                gain = self._split(gene, False)
                if gain > 0:
                    splits.append((gain, gene))
                if table.work > _QUOTA:
                    yield self.take_work()
            if not splits:
                return
            # A sweep after every split would cost a large machine too much.
            for _, best in sorted(splits, reverse=True)[: 1 + self._visited() // 4]:
                self._split(best, True)

    def deepen(self) -> Work:
        """Climb on ever longer beginnings of the traces.

        Near the root a wrong gene is to blame for its own misses; further down it is lost among
        the effects of all the others.
        """
        table = self.table
        horizon: i64 = 1
        cost = table.state_cost
        table.state_cost = max(cost, _EARLY_STATE_COST)
        while horizon < table.cases.nodes:
            table.look_to(horizon)
            yield from self.climb()
            horizon += 1 + horizon // 7
        table.state_cost = cost
        table.look_to(table.cases.nodes)

    def take_work(self) -> int:
        work, self.table.work = self.table.work, 0
        return int(work // _NODES_A_MICROSECOND)

    def dissolve(self) -> None:
        """Free a state, more likely a quiet one, by sending its transitions where they do best."""
        table = self.table
        if self._visited() == 1:
            return
        first, second = self._random_visited(), self._random_visited()
        victim = first if table.visits[first] < table.visits[second] else second
        for gene in range(i64(START), self.grammar.transitions):
            target = table.state[0] if gene == START else table.genes[gene]
            if i64(target) == victim and table.focus(gene):
                self._retarget(True)

    def chromosome(self) -> vec[i32]:
        """The table with its states in breadth-first order, so that like machines have like genes.

        Transitions that no trace takes become self-loops, which leaves spare states unreachable.
        """
        table, grammar, inputs = self.table, self.grammar, self.grammar.inputs
        for gene in range(grammar.transitions):
            if not table.focus(gene):
                table.genes[gene] = i32(gene // inputs)
        order = grammar.reachable(table.genes, i64(table.state[0]))
        number = vec[i32]([0] * grammar.states)
        for place in range(len(order)):
            number[i64(order[place])] = i32(place)
        genes = grammar.random_chromosome()
        for gene in range(len(order) * inputs):
            target = table.genes[i64(order[gene // inputs]) * inputs + gene % inputs]
            genes[gene] = number[i64(target)]
        return genes

    def _retarget(self, forced: bool) -> bool:
        """Give the gene in focus its best target among the visited states; ties go by lot."""
        table = self.table
        best = table.target
        best_gain: i64 = HOPELESS if forced else 0
        ties: i64 = 1
        for target in range(table.states):
            if target != table.target and table.visits[target]:
                gain = table.redirect(target, min(best_gain, 0) - _GIVE_UP)
                table.undo()
                self.evaluations += 1
                ties = 1 if gain > best_gain else ties + i64(gain == best_gain)
                if gain > best_gain or (gain == best_gain and self.random.randrange(ties) == 0):
                    best, best_gain = target, gain
        if best != table.target:
            table.redirect(best, HOPELESS)
        return best_gain > 0

    def _split(self, gene: i64, keep: bool) -> i64:
        """The gain from sending the transition to a copy of its target, made in a spare state."""
        table, inputs = self.table, self.grammar.inputs
        spare: i64 = 0
        while spare < table.states and table.visits[spare]:
            spare += 1
        if spare == table.states or not table.focus(gene):
            return 0
        original, genes = table.target, table.genes
        for symbol in range(inputs):
            genes[spare * inputs + symbol] = genes[original * inputs + symbol]
        gain = table.redirect(spare, HOPELESS)
        self.evaluations += 1
        if not keep or gain <= 0:
            table.undo()
        return gain

    def _visited(self) -> i64:
        count: i64 = 0
        for visits in self.table.visits:
            count += i64(visits > 0)
        return count

    def _random_visited(self) -> i64:
        while True:
            state = self.random.randrange(self.table.states)
            if self.table.visits[state]:
                return state

    def _shuffled(self, count: i64) -> vec[i32]:
        order = vec[i32]([0] * count)
        for index in range(count):
            other = self.random.randrange(index + 1)
            order[index] = order[other]
            order[other] = i32(index)
        return order
