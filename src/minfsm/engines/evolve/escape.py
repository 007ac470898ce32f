"""The escape from local optima (section 3), and a memory of the optima escaped from."""

from typing import final

from mypy_extensions import i64

from minfsm.engines.evolve.chromosome import similarity
from minfsm.engines.evolve.population import Individual, Population


@final
class Escape:
    def __init__(self, population: Population) -> None:
        self.population = population
        self.parameters = population.parameters
        # The best fitness of each generation since the last penalty ended.
        self.history: list[float] = []
        # The individual whose variants are being penalised, and for how much longer.
        self.optimum: Individual | None = None
        self.remaining: i64 = 0
        self.remembered: list[Individual] = []
        # The escape's rates hold until this one is beaten.
        self.to_beat: Individual | None = None

    @property
    def rates(self) -> tuple[float, ...]:
        return self.parameters.rates if self.to_beat is None else self.parameters.escape_rates

    def judge(self) -> bool:
        """Give each member of a new generation its standing. True if an escape begins."""
        population = self.population
        best = population.members[0]
        for member in population.members:
            member.standing = population.merit(member)
            if member.standing > best.standing:
                best = member
        if self.to_beat is not None and best.standing > population.merit(self.to_beat):
            self.to_beat = None
        begins = self.parameters.escape and self._advance(best)
        if self.optimum is not None or self.remembered:
            self._penalise()
        return begins

    def _advance(self, best: Individual) -> bool:
        parameters, cases = self.parameters, self.population.cases
        off = float(best.hits) > parameters.cutoff * float(cases.most_hits)
        if self.optimum is not None:
            self.remaining -= 1
            if self.remaining > 0 and not off:
                return False
            self.remembered = [self.optimum, *self.remembered][: parameters.memory]
            self.optimum = None
        self.history.append(best.standing * cases.unit)
        if off or len(self.history) <= parameters.window:
            return False
        rise = self.history[-1] - self.history[-1 - parameters.window]
        if rise / parameters.window >= parameters.gradient:
            return False
        self.history = []
        self.optimum, self.remaining = best, parameters.penalty_generations
        self.to_beat = self.population.champion
        return True

    def _penalise(self) -> None:
        penalty: float = self.parameters.penalty
        least: float = self.parameters.similarity
        for member in self.population.members:
            # Clones are one object, so its standing may be penalised already.
            merit = self.population.merit(member)
            penalised = self.optimum is not None and self._likeness(member, self.optimum) > least
            for optimum in self.remembered:
                # A variant that beats a remembered optimum is no longer stuck in it.
                if not penalised and merit <= self.population.merit(optimum):
                    penalised = self._likeness(member, optimum) > least
            if penalised:
                member.standing = merit * penalty

    def _likeness(self, member: Individual, optimum: Individual) -> float:
        # Local search puts the states in use first, and fills the other rows at random.
        rows = optimum.size if self.population.climber is None else optimum.states
        return similarity(member.genes, optimum.genes, rows * self.population.grammar.inputs)
