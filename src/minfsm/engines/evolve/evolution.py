"""One run: generation after generation, through changes of the chromosome's size."""

import math
from typing import Any

from librt.random import Random

from minfsm.analysis.task import Work
from minfsm.core.errors import InputError
from minfsm.core.options import Options
from minfsm.core.traces import Traces
from minfsm.core.wording import counted
from minfsm.engines.evolve.cases import Cases
from minfsm.engines.evolve.escape import Escape
from minfsm.engines.evolve.parameters import choose_parameters
from minfsm.engines.evolve.population import Individual, Population
from minfsm.engines.evolve.pricing import state_price

_DEFAULT_GENERATIONS = 5000
_MOST_TABLE_ENTRIES = 50_000_000
_MOST_CURVE_POINTS = 4000
_GENERATION_WORK = 50


class Evolution:
    def __init__(self, traces: Traces, options: Options, size: int) -> None:
        self.options = options
        self.cases = Cases(traces, choose_parameters(self.options, size).weights)
        self.random = Random(self.options.seed)
        self.generation = 0
        self.earlier_evaluations = 0
        self.best_hits = 0
        self.improved_at = 0
        self.escapes: list[int] = []
        # [generation, value], wherever the value changes.
        self.curve: list[list[float]] = []
        self.sizes: list[list[int]] = []
        size = min(size, self.cases.nodes)
        if not self._affordable(size):
            raise InputError(
                f"a population of chromosomes of {counted(size, 'state')} would take more than "
                f"{_MOST_TABLE_ENTRIES:,} table entries; lower --max-states or the population"
            )
        self._found(size, [])

    @property
    def exhausted(self) -> bool:
        return self.generation >= (self.options.generations or _DEFAULT_GENERATIONS)

    @property
    def stalled(self) -> int:
        """Generations since the champion was last beaten."""
        return self.generation - self.improved_at

    @property
    def activity(self) -> str:
        best, most = self._fitness(self.best_hits), self._fitness(self.cases.most_hits)
        size = counted(self.size, "state")
        return f"generation {self.generation:,}, {size}, best fitness {best:,} of {most:,}"

    @property
    def can_grow(self) -> bool:
        larger = self._larger()
        waited = min(self.stalled, self.generation - self.sizes[-1][0])
        return (
            waited >= self.parameters.growth_patience
            and self.options.max_states is None
            and larger > self.size
            and self._affordable(larger)
        )

    def step(self) -> Work:
        """Make the next generation. The first of a run is generation 0."""
        population = self.population
        if self.curve:
            self.generation += 1
        if population.members:
            population.breed(self.escape.rates)
        champion = population.champion
        self._price_states()
        yield from population.evaluate()
        if population.champion is not champion:
            self.improved_at = self.generation
        if not population.done and self.escape.judge():
            self.escapes.append(self.generation)
        population.rank()
        self._record((population.done and population.fit) or population.members[0])
        yield _GENERATION_WORK

    def grow(self) -> None:
        smaller = self.population
        assert smaller.champion is not None
        self._resize(self._larger(), [smaller.champion, *smaller.members[1:]])
        self.population.champion = smaller.champion

    def shrink(self, size: int, fit: Individual) -> None:
        count = self.parameters.population
        self._resize(size, [self.population.reduced(fit, size) for _ in range(count)])

    def stats(self) -> dict[str, Any]:
        self._note_champion()
        return {
            "setup": self.options.setup,
            "generations": self.generation,
            "evaluations": self.earlier_evaluations + self.population.evaluations,
            "best_fitness": self._fitness(self.best_hits),
            "max_fitness": self._fitness(self.cases.most_hits),
            "fitness_curve": self.curve,
            "escapes": self.escapes,
            "chromosome_sizes": self.sizes,
        }

    def _resize(self, size: int, ancestors: list[Individual]) -> None:
        self.earlier_evaluations += self.population.evaluations
        self._found(size, ancestors)

    def _found(self, size: int, ancestors: list[Individual]) -> None:
        self.size = size
        self.parameters = choose_parameters(self.options, size)
        self.population = Population(self.cases, size, self.parameters, self.random)
        self.population.stop_at_fit = self.options.noise is None
        self.population.found(ancestors)
        self.escape = Escape(self.population)
        self.sizes.append([self.generation + bool(self.curve), size])

    def _price_states(self) -> None:
        population, noise = self.population, self.options.noise
        if noise is not None:
            population.state_nats, population.price = state_price(
                self.cases, population.champion, noise
            )
        if self.parameters.state_cost is not None:
            in_hits = self.parameters.state_cost / self.cases.unit
            population.state_nats *= in_hits / (population.price or 1)
            population.price = in_hits

    def _larger(self) -> int:
        return min(math.ceil(self.size * self.parameters.growth), self.cases.nodes)

    def _affordable(self, size: int) -> bool:
        cases, parameters = self.cases, choose_parameters(self.options, size)
        outputs = cases.questions + len(cases.cell_value)
        row = cases.inputs + (0 if parameters.derive_outputs else outputs)
        return size * (parameters.population * row + outputs) <= _MOST_TABLE_ENTRIES

    def _note_champion(self) -> None:
        population = self.population
        if population.champion and self.options.noise is not None:
            # More hits may have been seen, but from states that were not worth their price.
            self.best_hits = population.champion.hits
        elif best := population.fit or population.champion:
            self.best_hits = max(self.best_hits, best.hits)

    def _record(self, leader: Individual) -> None:
        self._note_champion()
        fitness = self._fitness(leader.hits)
        if self.curve and self.curve[-1][1] == fitness:
            return
        if len(self.curve) == _MOST_CURVE_POINTS:
            del self.curve[1::2]
        self.curve.append([self.generation, fitness])

    def _fitness(self, hits: int) -> float:
        """In the user's units, without the digits that rounding the weights made up."""
        fitness = hits * self.cases.unit
        return int(fitness) if fitness.is_integer() else float(f"{fitness:.8g}")
