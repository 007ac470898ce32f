"""Several engines on one task, taking turns by counted work so that every run repeats."""

from collections.abc import Callable
from contextlib import closing

from minfsm.analysis.task import Task, Work

# The prover runs alone for this much work, which is all that an easy job needs.
_HEAD_START = 5_000
# Beyond this gap between the bounds, a better machine is more likely than a proof.
_NARROW_GAP = 4
_SMALL_SHARE = 0.15


def portfolio(task: Task, finder: Work, prover: Work) -> Work:
    """Run until the task is finished or neither engine has anything left to try."""
    used = {finder: 0.0, prover: -float(_HEAD_START)}
    with closing(finder), closing(prover):
        while used and not task.finished:
            lane = min(used, key=used.__getitem__)
            work = next(lane, None)
            if work is None:
                del used[lane]
            elif lane is finder and task.upper - task.lower <= _NARROW_GAP:
                used[lane] += work / _SMALL_SHARE
            else:
                used[lane] += work
            yield work or 0


def with_fallback(task: Task, engine: Work, fallback: Callable[[Task], Work]) -> Work:
    """Let an engine find its own machine, while a little work goes into one to stand in for it."""
    aside = Task(task.tree, task.options)
    spare = fallback(aside)
    credit = 0.0
    try:
        for work in engine:
            credit += work * _SMALL_SHARE
            while credit > 0 and (done := next(spare, None)) is not None:
                credit -= done
            yield work
    finally:
        engine.close()
        # With a machine in hand, the fallback has no reason to offer what it has.
        aside.smallest = task.smallest or aside.smallest
        spare.close()
        task.smallest = task.smallest or aside.smallest
