"""Evolution that escapes local optima, after Araújo, Mesquita and Pedroza.

`run` looks for a machine that fits every observation; `strategy.evolving` drives the same
evolution under noise. docs/evolution.md describes the setups and what the paper leaves open.
"""

import math

from minfsm.analysis.clique import large_clique
from minfsm.analysis.incompatibility import Incompatibility
from minfsm.analysis.sampling import Part
from minfsm.analysis.task import Task, Work
from minfsm.core.wording import counted
from minfsm.engines.evolve.decoding import decode
from minfsm.engines.evolve.evolution import Evolution

_CLIQUE_NODES = 1500
# The size "must be overestimated a priori": the paper gives its four states room for six.
_OVERESTIMATE = 1.5


def run(task: Task) -> Work:
    assert task.traces is not None
    task.refute(len(large_clique(Incompatibility(Part(task.tree, _CLIQUE_NODES).tree))) - 1)
    size = task.options.max_states or math.ceil(task.lower * _OVERESTIMATE)
    evolution = Evolution(task.traces, task.options, size)
    try:
        while True:
            yield from evolution.step()
            task.activity = evolution.activity
            if fit := evolution.population.fit:
                task.offer(decode(evolution.cases, fit))
                if task.finished or evolution.exhausted or not evolution.parameters.shrink_patience:
                    return
                evolution.shrink(task.upper - 1, fit)
            elif evolution.exhausted:
                return
            elif task.smallest:
                if evolution.stalled >= evolution.parameters.shrink_patience:
                    return
            elif task.finished:
                # The clique rules out a fit, but the best fitness is still worth knowing.
                if evolution.stalled >= evolution.parameters.patience:
                    return
            elif evolution.can_grow:
                evolution.grow()
    finally:
        if task.smallest is None and (fit := evolution.population.fit):
            task.offer(decode(evolution.cases, fit))
        stats = evolution.stats()
        task.stats.update(stats)
        if task.smallest is None:
            task.notes.append(
                f"Evolution found no exact fit in {counted(stats['generations'], 'generation')}: "
                f"the best fitness was {stats['best_fitness']:,} of {stats['max_fitness']:,}."
            )
