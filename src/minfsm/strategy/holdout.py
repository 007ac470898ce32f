"""Estimating accuracy by learning a second time, without some of the traces."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from minfsm.analysis.completion import complete
from minfsm.analysis.replay import replay
from minfsm.core.errors import InputError, NoMachineError
from minfsm.core.options import Options
from minfsm.core.result import Holdout, Result
from minfsm.core.traces import Traces
from minfsm.strategy.clock import Clock

Learner = Callable[[Traces, Options, Clock], Result]


def learn_with_holdout(learn: Learner, traces: Traces, options: Options, clock: Clock) -> Result:
    """The machine comes from all the traces, so the estimate errs on the low side."""
    assert options.holdout is not None
    if len(traces) < 2:
        raise InputError("holdout sets whole traces aside, so it needs at least two")
    with clock.sharing(0.5):
        result = learn(traces, options, clock)
    count = min(max(round(options.holdout * len(traces)), 1), len(traces) - 1)
    aside = set(Random(options.seed).sample(range(len(traces)), count))
    training = traces.select(index for index in range(len(traces)) if index not in aside)
    try:
        machine = None if clock.interrupted else learn(training, options, clock).machine
    except NoMachineError:
        machine = None
    if machine is None or clock.interrupted:
        return replace(result, notes=(*result.notes, "The holdout estimate was not finished."))
    if options.complete is not None:
        machine = complete(machine, options.complete)
    report = replay(machine, traces.select(sorted(aside)))
    counts = report.observations, report.mismatches, report.unknowns
    return replace(result, holdout=Holdout(count, *counts, report.accuracy))
