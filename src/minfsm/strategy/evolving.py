"""Evolution under noise: the best machine, whether or not it fits every observation."""

from typing import Any

from minfsm.analysis.mapping import Quotient
from minfsm.analysis.task import Task, Work
from minfsm.core.machine import Machine
from minfsm.core.options import Options
from minfsm.core.traces import Traces
from minfsm.engines.evolve.decoding import decode
from minfsm.engines.evolve.evolution import Evolution
from minfsm.strategy.clock import Clock

# Noise inflates cliques, so they say nothing of the size; it starts here and grows.
_FIRST_SIZE = 8


def evolve_approximate(
    traces: Traces, options: Options, clock: Clock
) -> tuple[Machine, dict[str, Any]]:
    """The machine and the run's statistics. The traces may contradict each other."""
    evolution = Evolution(traces, options, options.max_states or _FIRST_SIZE)
    task = Task(evolution.cases.tree, options)
    clock.run(_evolve(evolution, task), task)
    champion = evolution.population.champion
    assert champion is not None
    return Quotient(task.tree, decode(evolution.cases, champion)).machine(), evolution.stats()


def _evolve(evolution: Evolution, task: Task) -> Work:
    while True:
        yield from evolution.step()
        task.activity = evolution.activity
        if evolution.exhausted or evolution.stalled >= evolution.parameters.patience:
            return
        champion = evolution.population.champion
        if evolution.can_grow and champion and 2 * champion.states > evolution.size:
            evolution.grow()
