"""`infer`: the steps from the user's data to a result."""

import inspect
from dataclasses import replace
from typing import Any

from minfsm.analysis.replay import replay
from minfsm.core.kinds import Kind
from minfsm.core.options import Options
from minfsm.core.result import Result
from minfsm.core.traces import Traces
from minfsm.strategy.clock import Clock
from minfsm.strategy.solving import solve

_COMPILED = not inspect.isfunction(replay)
_INTERPRETED = (
    "minfsm was installed without a C compiler, so it is many times slower than it could be. "
    "Install one, then reinstall minfsm."
)


def infer(data: object, *, kind: Kind | None = None, **keywords: Any) -> Result:
    """Find the smallest machine that explains the data, or the best one that time allows.

    `data` is `Traces`, or plain lists, dicts or a data frame. The keywords are the command's
    options: see `minfsm.core.options.Options`. Bad data raises `InputError`, and a request
    that no machine was found for raises `NoMachineError`.
    """
    reading = {key: keywords.pop(key) for key in set(keywords) - set(Options.__annotations__)}
    options = Options(**keywords)
    clock = Clock(options)
    if isinstance(data, Traces) and kind in (None, data.kind) and not reading:
        traces = data
    else:
        from minfsm.formats.python_data import as_traces

        traces = as_traces(data, kind=kind, **reading)
    with clock.catching_interrupt():
        result = _infer(traces, options, clock)
    notes = result.notes if _COMPILED else (*result.notes, _INTERPRETED)
    return replace(result, seconds=round(clock.elapsed, 6), notes=notes)


def _infer(traces: Traces, options: Options, clock: Clock) -> Result:
    learn = solve
    if options.noise is not None:
        from minfsm.strategy.noise import solve_noisy

        learn = solve_noisy
    if options.holdout is None:
        result = learn(traces, options, clock)
    else:
        from minfsm.strategy.holdout import learn_with_holdout

        result = learn_with_holdout(learn, traces, options, clock)
    if options.proof is not None:
        from minfsm.strategy.proving import with_proof

        result = with_proof(result, traces, options, clock)
    if options.all:
        from minfsm.strategy.alternatives import with_alternatives

        result = with_alternatives(result, traces, options, clock)
    if options.complete is not None:
        result = _completed(result, traces, options.complete)
    return result


def _completed(result: Result, traces: Traces, how: str) -> Result:
    from minfsm.analysis.completion import complete

    machine = complete(result.machine, how)
    if machine.states > result.states:
        note = f"One state is the added sink. Without it: {result.verdict}."
        status = "consistent" if result.status == "minimal" else result.status
        result = replace(result, status=status, notes=(*result.notes, note))
    return replace(result, machine=machine, support=replay(machine, traces).support)
