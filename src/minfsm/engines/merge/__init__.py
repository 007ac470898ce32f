"""Evidence-driven merging: always a machine that fits, though not always the smallest."""

from contextlib import closing

from minfsm.analysis.separation import find_witnesses
from minfsm.analysis.task import Task, Work
from minfsm.engines.merge.search import Search


def run(task: Task) -> Work:
    """A first machine at once, then better ones until more effort has stopped helping."""
    search = Search(task.tree, task.options.seed, task.offer)
    yield from _surely_a_machine(task, search, search.first_machine())
    checked, spent = task.tree.size + 1, task.tree.size
    with closing(search.improve()) as improving:
        while not task.finished:
            # A look for witnesses passes over the tree, so not every small gain gets one.
            if search.fewest < checked and spent >= task.tree.size:
                checked, spent = search.fewest, 0
                clique, shown_at = yield from find_witnesses(task.tree, search.smallest)
                if len(clique) > task.lower:
                    task.refute(len(clique) - 1)
                    task.witnesses = shown_at
                continue
            work = next(improving, None)
            task.brevity, task.settled = search.brevity, work is None
            if work is None:
                return
            spent += work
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
