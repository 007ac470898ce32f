"""Oliveira and Edwards's implicit algorithm, "iasmin" (section 3.3).

All mappings of the tree's nodes to states are held in one decision diagram, and each transition
removes those that break the output or transition requirement.
"""

from math import factorial
from threading import Event
from typing import TYPE_CHECKING

from minfsm.analysis.rising import Attempt, Specification, find_smallest_machine
from minfsm.analysis.task import Task, Work
from minfsm.core.errors import require
from minfsm.core.wording import counted
from minfsm.engines.implicit.background import in_background
from minfsm.engines.implicit.settings import Settings, read_settings

if TYPE_CHECKING:
    from minfsm.engines.implicit.mappings import Mappings

# After this many covered transitions in a row, simulation is the cheaper way through the rest.
_SETTLED = 16


def run(task: Task) -> Work:
    require("oxidd", "implicit", "the implicit engine")
    from minfsm.engines.implicit.mappings import Mappings

    settings = read_settings(task.options.parameters)
    stats = task.stats
    stats.update(peak_nodes=0, simulations=0)
    cancelled = Event()

    def find_machine(specification: Specification, size: int) -> Attempt:
        mappings = yield from in_background(lambda: Mappings(specification, size, settings, cancelled))
        try:
            yield from in_background(lambda: _main_loop(mappings, settings))
        finally:
            stats["peak_nodes"] = max(stats["peak_nodes"], mappings.diagrams.peak_nodes)
        yield 0
        if not mappings.valid.satisfiable():
            return None
        points, mapping = yield from in_background(lambda: (mappings.count(), mappings.pick()))
        preassigned = len(specification.clique) if settings.clique else 0
        stats["groupings"] = points // factorial(size - preassigned)
        stats["mappings"] = stats["groupings"] * factorial(size)
        return mapping

    try:
        yield from find_smallest_machine(task, find_machine)
    except MemoryError:
        task.notes.append(
            f"The decision diagram reached its memory cap of {settings.memory_mb:,} MB while "
            f"trying {counted(task.lower, 'state')}. Raise the parameter memory_mb, "
            "or use --engine auto."
        )
    finally:
        cancelled.set()


def _main_loop(mappings: "Mappings", settings: Settings) -> None:
    """Figure 3.11."""
    from minfsm.engines.implicit.simulation import discard_inconsistent, finish

    too_large = settings.simulate_above
    covered_in_a_row = 0
    for node in mappings.order[1:]:
        covered_in_a_row = covered_in_a_row + 1 if mappings.process(node) else 0
        if not mappings.valid.satisfiable():
            return
        if covered_in_a_row == _SETTLED:
            break
        size = mappings.diagrams.size(mappings.valid)
        if settings.simulation and size > too_large:
            discard_inconsistent(mappings)
            too_large = max(too_large, 2 * mappings.diagrams.size(mappings.valid))
    finish(mappings)
