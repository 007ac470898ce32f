"""From traces to a verdict, when every observation must fit."""

from importlib import import_module

from minfsm.analysis.folding import Folding
from minfsm.analysis.replay import replay
from minfsm.analysis.task import Engine, Task
from minfsm.core.errors import EngineError, NoMachineError
from minfsm.core.growing import build_tree
from minfsm.core.options import Options
from minfsm.core.result import Result
from minfsm.core.traces import Traces
from minfsm.core.wording import counted
from minfsm.strategy.clock import Clock


def solve(traces: Traces, options: Options, clock: Clock) -> Result:
    task = Task(build_tree(traces), options, traces)
    name = "merge" if options.engine == "auto" else options.engine
    in_time = clock.run(load_engine(name)(task), task)
    if task.smallest is None and options.engine != "evolve":
        task.offer(Folding(task.tree).mapping())
    if not (in_time or task.finished):
        task.notes.append(
            "Interrupted." if clock.interrupted else "Stopped at the time limit (--time-limit)."
        )
    return conclude(task, traces)


def load_engine(name: str) -> Engine:
    engine: Engine = import_module(f"minfsm.engines.{name}").run
    return engine


def conclude(task: Task, traces: Traces) -> Result:
    """Choose the answer and replay it. This is the only place that says "minimal"."""
    cap = task.options.max_states or task.tree.size
    if task.smallest is None or task.upper > cap:
        raise _no_machine(task)
    best = task.smallest
    if task.preferred and task.preferred.states <= (task.upper if task.finished else cap):
        best = task.preferred
    machine = best.machine()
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
