"""A population of one chromosome size: evaluation, linear rank selection and breeding."""

from operator import attrgetter
from typing import Final, final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i32, i64

from minfsm.analysis.task import Work
from minfsm.engines.evolve.assignment import NAT
from minfsm.engines.evolve.cases import Cases
from minfsm.engines.evolve.chromosome import Grammar
from minfsm.engines.evolve.climbing import Climber
from minfsm.engines.evolve.fitness import Tally
from minfsm.engines.evolve.parameters import Parameters

_NODES_A_MICROSECOND: Final = 400
_QUOTA: Final = 1_000_000
_CREDIT_RATE: Final = 0.25


@final
class Individual:
    """Its genes never change, so a clone is the same object and needs no evaluation."""

    def __init__(self, genes: vec[i32], size: i64) -> None:
        self.genes = genes
        self.size = size
        self.tally: Tally | None = None
        self.hits: i64 = 0
        # How many of the chromosome's states can be reached, where that is counted.
        self.states = size
        # The fitness that selection sees, after any penalty.
        self.standing = 0.0


@final
class Population:
    def __init__(self, cases: Cases, size: i64, parameters: Parameters, random: Random) -> None:
        self.cases = cases
        self.parameters = parameters
        self.random = random
        self.grammar = Grammar(cases, size, not parameters.derive_outputs, random)
        self.climber = Climber(cases, self.grammar, random) if parameters.local_search else None
        self.derive_outputs: bool = parameters.derive_outputs
        self.pressure: float = parameters.pressure
        self.state = vec[i32]([0] * cases.nodes)
        # Best first, once ranked.
        self.members: list[Individual] = []
        # The generation being made, and its chromosomes that await evaluation.
        self.born: list[Individual] = []
        self.unborn: list[Individual] = []
        # What one state costs, in hits.
        self.price = 0.0
        # The same in local search, in nats.
        self.state_nats = 0.0
        # The best ever seen, judged without penalties, and the last to hit everything.
        self.champion: Individual | None = None
        self.fit: Individual | None = None
        self.stop_at_fit = True
        self.own_evaluations: i64 = 0

    @property
    def evaluations(self) -> int:
        return int(self.own_evaluations + (self.climber.evaluations if self.climber else 0))

    @property
    def done(self) -> bool:
        return self.stop_at_fit and self.fit is not None

    def merit(self, individual: Individual) -> float:
        """Hits, and a reward for each state left unused; never negative, so a penalty lowers it."""
        return float(individual.hits) + self.price * float(self.grammar.states - individual.states)

    def found(self, ancestors: list[Individual]) -> None:
        """Fill the first generation from ancestors of any size, and then at random."""
        grammar = self.grammar
        for ancestor in ancestors[: self.parameters.population]:
            self._conceive(grammar.resized(ancestor.genes, ancestor.size))
        while len(self.unborn) < self.parameters.population:
            self._conceive(grammar.random_chromosome())
        self.unborn.reverse()

    def reduced(self, individual: Individual, states: i64) -> Individual:
        """An ancestor for a smaller population. Without local search, `found` cuts it short."""
        if self.climber is None:
            return individual
        self.climber.table.load(individual.genes[:])
        for _ in range(individual.states - states):
            self.climber.dissolve()
        return Individual(self.climber.chromosome(), individual.size)

    def breed(self, rates: tuple[float, ...]) -> None:
        parameters, grammar = self.parameters, self.grammar
        # Crossover gives two children, so it is drawn half as often as its rate.
        crossover, mutation = rates[0] / 2, rates[1]
        total = crossover + mutation + rates[2]
        cuts = parameters.crossover == "segment"
        crossover_points, mutation_points = parameters.crossover_points, parameters.mutation_points
        wanted = parameters.population - parameters.elite
        self.born = []
        while len(self.born) + len(self.unborn) < wanted:
            draw = self.random.random() * total
            mother = self._select()
            if draw < crossover:
                father = self._select()
                first, second = mother.genes[:], father.genes[:]
                for _ in range(crossover_points):
                    if cuts:
                        grammar.swap_tails(first, second)
                    else:
                        grammar.swap_subtrees(first, second)
                self._add_child(first, mother)
                if len(self.born) + len(self.unborn) < wanted:
                    self._add_child(second, father)
            elif draw < crossover + mutation:
                self._add_child(self._mutant(mother, mutation_points), mother)
            else:
                self.born.append(mother)

    def evaluate(self) -> Work:
        """Evaluate the waiting chromosomes. They and the elite then replace the members."""
        work: i64 = 0
        while self.unborn and not self.done:
            child = self._scored(self.unborn.pop())
            if self.climber is None or self.done:
                self.born.append(child)
            else:
                yield from self._improve(child, self.climber)
            work += self.cases.nodes + self.grammar.length
            if work > _QUOTA:
                yield int(work // _NODES_A_MICROSECOND)
                work = 0
        # With the elite last, the stable sort lets an equal child take over, so the search drifts.
        self.members = self.born + self.members[: self.parameters.elite]
        yield int(work // _NODES_A_MICROSECOND)

    def rank(self) -> None:
        self.members.sort(key=attrgetter("standing"), reverse=True)

    def _improve(self, child: Individual, climber: Climber) -> Work:
        # Likelihood and hits value a state differently, so its cost varies and selection chooses.
        cost = int(self.state_nats * 2 ** (3 * self.random.random() - 2) * NAT)
        climber.table.load(child.genes[:])
        try:
            # A state may take several moves to pay its way, so some climbs begin on credit.
            if cost and self.random.random() < _CREDIT_RATE:
                climber.table.state_cost = 0
                yield from climber.climb()
            climber.table.state_cost = cost
            if self.random.random() < self.parameters.deepening_rate:
                yield from climber.deepen()
            yield from climber.climb()
        finally:
            # A climb cut short by the time limit may still be the best so far.
            self.born.append(self._scored(Individual(climber.chromosome(), child.size)))
        yield climber.take_work()

    def _select(self) -> Individual:
        """Linear ranking: the best is `pressure` times as likely as the average."""
        random, count = self.random, len(self.members)
        rank = random.randrange(count)
        if random.random() < self.pressure - 1:
            rank = min(rank, random.randrange(count))
        return self.members[rank]

    def _mutant(self, parent: Individual, points: i64) -> vec[i32]:
        genes, climber = parent.genes[:], self.climber
        if climber is not None and self.random.random() < self.parameters.dissolve_rate:
            climber.table.load(genes)
            # Mostly one or two states, and now and then most of them.
            for _ in range(int((1 + 0.7 * float(parent.states)) ** self.random.random())):
                climber.dissolve()
            return climber.chromosome()
        self.grammar.mutate(genes, points)
        return genes

    def _add_child(self, genes: vec[i32], parent: Individual) -> None:
        inherited = parent.genes
        for gene in range(len(genes)):
            if genes[gene] != inherited[gene]:
                self._conceive(genes)
                if gene >= self.grammar.transitions:
                    self.unborn[-1].tally = parent.tally
                return
        self.born.append(parent)

    def _conceive(self, genes: vec[i32]) -> None:
        self.unborn.append(Individual(genes, self.grammar.states))

    def _scored(self, child: Individual) -> Individual:
        cases = self.cases
        tally = child.tally or Tally(cases, child.genes, child.size, self.state)
        if self.derive_outputs:
            child.hits = tally.hits(tally.majority(), 0)
        else:
            child.hits, child.tally = tally.hits(child.genes, self.grammar.transitions), tally
        if self.price or self.climber is not None:
            child.states = len(self.grammar.reachable(child.genes, 0))
        self.own_evaluations += 1
        if child.hits == cases.most_hits:
            self.fit = child
        if self.champion is None or self.merit(child) > self.merit(self.champion):
            self.champion = child
        return child
