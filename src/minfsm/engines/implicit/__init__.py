"""Oliveira and Edwards's implicit algorithm, "iasmin" (section 3.3).

All mappings of the tree's nodes to states are held in one decision diagram, and each transition
removes those that break the output or transition requirement.
"""

from decimal import Decimal
from math import factorial
from sys import int_info
from threading import Event

from minfsm.analysis.rising import Attempt, Specification, find_smallest_machine
from minfsm.analysis.task import Task, Work
from minfsm.core.errors import require
from minfsm.core.wording import counted
from minfsm.engines.implicit.background import in_background
from minfsm.engines.implicit.settings import read_settings

_GRAPH_NODES = 4096
# About 40 ms, which one more preassigned state repays many times over.
_CLIQUE_BUDGET = 10_000_000


def run(task: Task) -> Work:
    require("oxidd", "implicit", "the implicit engine")
    from minfsm.engines.implicit.main_loop import restrict_to_valid
    from minfsm.engines.implicit.mappings import Mappings

    settings = read_settings(task.options.parameters)
    stats = task.stats
    stats.update(peak_nodes=0, simulations=0)
    cancelled = Event()

    def find_machine(specification: Specification, size: int) -> Attempt:
        mappings = yield from in_background(Mappings, specification, size, settings, cancelled)
        try:
            yield from in_background(restrict_to_valid, mappings, settings)
        finally:
            stats["peak_nodes"] = max(stats["peak_nodes"], mappings.diagrams.peak_nodes)
            stats["simulations"] += mappings.simulations
        if not mappings.valid.satisfiable():
            return None
        groupings = yield from in_background(mappings.count_groupings)
        # No smaller size had a mapping, so each uses every state, and renamings all differ.
        stats.update(
            groupings=_for_json(groupings), mappings=_for_json(groupings * factorial(size))
        )
        return (yield from in_background(mappings.pick))

    try:
        yield from find_smallest_machine(task, find_machine, _GRAPH_NODES, _CLIQUE_BUDGET)
    except MemoryError:
        task.notes.append(
            f"The decision diagram reached its memory cap of {settings.memory_mb:,} MB while "
            f"trying {counted(task.lower, 'state')}. Raise it with --set memory_mb=N, "
            "or use --engine auto."
        )
    finally:
        cancelled.set()


def _for_json(count: int) -> int | str:
    """Python neither prints nor parses an integer of thousands of digits, so that is text."""
    return count if count < 10**int_info.default_max_str_digits else str(Decimal(count))
