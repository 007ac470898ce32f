"""Several engines on one task, taking turns by counted work so that every run repeats."""

from collections.abc import Callable
from contextlib import ExitStack, closing

from minfsm.analysis.task import Task, Work

# The prover runs alone for this much work, which is all that an easy job needs.
_HEAD_START = 5_000
# Beyond this gap between the bounds, a better machine is more likely than a proof.
_NARROW_GAP = 4


def portfolio(task: Task, finder: Work, prover: Work, reserve: Work | None = None) -> Work:
    """Run until the task is finished or no engine has anything left to try."""

    def finder_share() -> float:
        if task.smallest is None:
            return 4.0
        return 0.15 if task.upper - task.lower <= _NARROW_GAP else 1.0

    shares: dict[Work, Callable[[], float]] = {finder: finder_share, prover: lambda: 1.0}
    used = {finder: 0.0, prover: -float(_HEAD_START)}
    if reserve:
        shares[reserve] = lambda: 0.1
        used[reserve] = 300_000.0
    with ExitStack() as stack:
        for lane in shares:
            stack.enter_context(closing(lane))
        while used and not task.finished:
            lane = min(used, key=used.__getitem__)
            work = next(lane, None)
            if work is None:
                del used[lane]
            else:
                used[lane] += work / shares[lane]()
            yield work or 0
