"""Several engines on one task, taking turns by counted work so that every run repeats."""

from collections.abc import Callable
from contextlib import closing

from minfsm.analysis.task import Task, Work

# The prover runs alone for this much work, which is all that an easy job needs.
_HEAD_START = 5_000
# Beyond this gap between the bounds, a better machine is more likely than a proof.
_NARROW_GAP = 4
# From this gap on, a proof is unlikely once the machine is brief or the bounds have been stuck
# for this much work.
_HOPELESS_GAP = 32
_FAIR_TRIAL = 2_000_000
_SMALL_SHARE = 0.15
_BRIEF, _BEYOND_DOUBT = 0.5, 0.01  # values of `Task.brevity`
_GROWTH = 3.0
_WORK_PER_SECOND = 1_000_000
_SETTLED = "Stopped early, as no proof is in reach; --engine search would keep trying."


def portfolio(task: Task, finder: Work, prover: Work, may_settle: bool = False) -> Work:
    """Run until the task is finished or neither engine has anything left to try.

    With `may_settle`, also stop once the finder is satisfied and a proof is out of reach.
    """
    used = {finder: 0.0, prover: -float(_HEAD_START)}
    total = last_change = 0
    with closing(finder), closing(prover):
        while used and not task.finished:
            gap, stuck = task.upper - task.lower, total - last_change
            hopeless = gap >= _HOPELESS_GAP and (stuck > _FAIR_TRIAL or task.brevity < _BRIEF)
            if may_settle and task.answer and _settled(task, hopeless, stuck):
                task.notes.append(_SETTLED)
                return
            lane = min(used, key=used.__getitem__)
            work = next(lane, None)
            if work is None:
                del used[lane]
                continue
            outranked = gap <= _NARROW_GAP if lane is finder else hopeless
            used[lane] += work / _SMALL_SHARE if outranked else work
            total += work
            if task.upper - task.lower < gap:
                last_change = total
            yield work


def _settled(task: Task, hopeless: bool, stuck: int) -> bool:
    if hopeless and task.settled and stuck > _FAIR_TRIAL:
        return task.brevity < _BRIEF
    gap = task.upper - task.lower
    beyond_doubt = task.brevity < _BEYOND_DOUBT and (task.settled or 4 * gap <= task.lower)
    if not beyond_doubt or stuck < _FAIR_TRIAL + task.tree.size // 4:
        return False
    # So the gap is real, and each size in it multiplies the work.
    needed = stuck * _GROWTH ** min(gap, _HOPELESS_GAP)
    return needed > _WORK_PER_SECOND * task.options.time_limit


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
