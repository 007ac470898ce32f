"""Evidence-driven merging: always a machine that fits, though not always the smallest."""

from contextlib import closing

from minfsm.analysis.task import Task, Work
from minfsm.engines.merge.bound import refute_by_witnesses
from minfsm.engines.merge.search import Search, exact_search


def run(task: Task) -> Work:
    """A first machine at once, then better ones until more effort has stopped helping."""
    search = exact_search(task)
    yield from _first_machine(task, search)
    checked = task.tree.size + 1
    with closing(search.improve()) as improving:
        while not task.finished:
            if search.fewest < checked:
                checked = search.fewest
                yield from refute_by_witnesses(task, search.smallest)
                continue
            work = next(improving, None)
            if work is None:
                return
            yield work


def greedy(task: Task) -> Work:
    """One fast pass. If it is closed early, it offers as much as it has folded."""
    yield from _first_machine(task, exact_search(task))


def _first_machine(task: Task, search: Search) -> Work:
    try:
        yield from search.greedy()
    finally:
        if search.best is None:
            task.offer(search.hypothesis.folding.mapping())
