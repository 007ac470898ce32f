"""Evidence-driven merging: always a machine that fits, though not always the smallest."""

from contextlib import closing

from minfsm.analysis.task import Task, Work
from minfsm.engines.merge.bound import refute_by_witnesses
from minfsm.engines.merge.search import Search


def run(task: Task) -> Work:
    """A first machine at once, then better ones until more effort has stopped helping."""
    search = Search(task.tree, task.options.seed, task.offer)
    yield from _surely_a_machine(task, search, search.first_machine())
    checked = task.tree.size + 1
    with closing(search.improve()) as improving:
        while not task.finished:
            if search.fewest < checked:
                checked = search.fewest
                yield from refute_by_witnesses(task, search.smallest)
                continue
            work = next(improving, None)
            task.brevity, task.settled = search.brevity, work is None
            if work is None:
                return
            yield work


def greedy(task: Task) -> Work:
    """One fast pass. If it is closed early, it offers as much as it has folded."""
    search = Search(task.tree, task.options.seed, task.offer)
    yield from _surely_a_machine(task, search, search.greedy())


def _surely_a_machine(task: Task, search: Search, work: Work) -> Work:
    try:
        yield from work
    finally:
        if task.smallest is None:
            task.offer(search.hypothesis.folding.mapping())
