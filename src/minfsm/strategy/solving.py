"""From traces to a verdict, when every observation must fit."""

from contextlib import closing
from importlib import import_module

from minfsm.analysis.pool import Pool
from minfsm.analysis.replay import replay
from minfsm.analysis.task import Task, Work
from minfsm.core.errors import EngineError, NoMachineError
from minfsm.core.growing import build_tree
from minfsm.core.options import Options
from minfsm.core.result import Result
from minfsm.core.traces import Traces
from minfsm.core.wording import counted
from minfsm.engines import merge, search
from minfsm.strategy.clock import Clock
from minfsm.strategy.portfolio import portfolio, with_fallback
from minfsm.strategy.workers import LocalPool


def solve(traces: Traces, options: Options, clock: Clock) -> Result:
    task = Task(build_tree(traces), options, traces)
    in_time = clock.run(exact_work(task), task)
    if task.smallest is None and options.engine != "evolve":
        clock.run(merge.greedy(task), task)
    if not (in_time or task.finished):
        task.notes.append(clock.stop_note)
    return conclude(task, traces)


def exact_work(task: Task) -> Work:
    """The chosen engine's work, with the workers that it may use."""
    with closing(_open_pool(task)) as pool:
        yield from _plan(task, pool)


def _plan(task: Task, pool: Pool) -> Work:
    engine = task.options.engine
    if engine in ("merge", "evolve"):
        return _engine(engine, task)
    if engine in ("explicit", "implicit"):
        return with_fallback(task, _engine(engine, task), merge.greedy)
    if engine == "sat":
        return portfolio(task, merge.run(task), _engine("sat", task))
    may_settle = engine == "auto" and not pool.remote
    return portfolio(task, merge.run(task), search.run(task, pool), may_settle)


def _engine(name: str, task: Task) -> Work:
    """An engine's work. Its module is imported when its first turn comes."""
    yield from import_module(f"minfsm.engines.{name}").run(task)


def _open_pool(task: Task) -> Pool:
    if task.options.scheduler is None:
        return LocalPool(task.options.jobs, task.notes)
    from minfsm.strategy.cluster import ClusterPool

    return ClusterPool(task.options.scheduler, task.notes)


def conclude(task: Task, traces: Traces) -> Result:
    """Choose the answer and replay it. This is the only place that says "minimal"."""
    if task.answer is None:
        raise _no_machine(task)
    machine = task.answer.machine()
    report = replay(machine, traces)
    if not report.fits or task.lower > task.upper:
        raise EngineError("an engine's answer contradicts the traces or another's proof")
    return Result(
        "minimal" if machine.states == task.lower else "consistent",
        machine,
        task.lower,
        stats=task.stats,
        notes=tuple(task.notes),
        support=report.support,
    )


def _no_machine(task: Task) -> NoMachineError:
    cap = task.options.max_states
    wanted = f"machine of at most {counted(cap, 'state')}" if cap else "machine"
    proven = cap is not None and task.lower > cap
    if proven:
        message = f"No {wanted} fits: proven impossible."
    else:
        message = f"Found no {wanted} that fits, but one may exist."
    return NoMachineError(" ".join([message, *task.notes]), proven, task.lower, task.stats)
