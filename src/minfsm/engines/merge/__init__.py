"""Evidence-driven merging: always a machine that fits, though not always the smallest."""

from minfsm.analysis.task import Task, Work
from minfsm.engines.merge.first_machine import Greedy


def run(task: Task) -> Work:
    yield from greedy(task)


def greedy(task: Task) -> Work:
    """One fast pass. If it is closed early, it offers as much as it has folded."""
    merger = Greedy(task.tree)
    try:
        while not merger.done:
            yield merger.advance()
    finally:
        task.offer(merger.folding.mapping())
