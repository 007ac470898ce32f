"""One timed run of one engine, and the record that lets an interrupted benchmark go on."""

import json
import math
import signal
import threading
import time
from pathlib import Path
from typing import NamedTuple

import minfsm
from minfsm import generate

ENGINES = ("explicit", "implicit", "auto")
# The paper's limit.
MEMORY_MB = 150


class Problem(NamedTuple):
    family: str
    """`random_machine`, `rooms`, `checkerboard` or `counter`."""
    size: int
    seed: int
    strings: int = 20
    length: int = 30
    machine_seed: int = 0

    def machine(self) -> minfsm.Machine:
        if self.family == "random_machine":
            return generate.random_machine(self.size, seed=self.machine_seed)
        return getattr(generate, self.family)(self.size)

    def traces(self) -> minfsm.Traces:
        return generate.random_walks(self.machine(), self.strings, self.length, self.seed)

    def estimate(self) -> int:
        """Appendix A.2's estimate of the smallest machine's size."""
        return minfsm.minimize(generate.visited_part(self.machine(), self.traces())).states


class Outcome(NamedTuple):
    states: int | None
    """The proven minimum, or None if the time or the memory ran out."""
    seconds: float
    peak_nodes: int = 0
    fits: int = 0


class Runner:
    def __init__(self, record: Path | None) -> None:
        self.record = record
        # Runs are stopped by this signal, which a shell's background job would ignore.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        lines = record.read_text().splitlines() if record and record.exists() else []
        self.known = {key: Outcome(*outcome) for key, outcome in map(json.loads, lines)}
        for engine in ENGINES:
            # Imports are no part of a run.
            _measure(Problem("counter", 4, 0), engine, 60, {})

    def run(self, problem: Problem, engine: str, limit: float, **parameters: object) -> Outcome:
        key = json.dumps([problem, engine, float(limit), parameters])
        if key not in self.known:
            self.known[key] = _measure(problem, engine, limit, parameters)
            if self.record:
                with self.record.open("a") as file:
                    print(json.dumps([key, self.known[key]]), file=file)
        return self.known[key]


def _measure(problem: Problem, engine: str, limit: float, parameters: dict) -> Outcome:
    """Time `infer` on one core. Both the time and its limit are processor time."""
    traces = problem.traces()
    if engine == "implicit":
        parameters = {"memory_mb": MEMORY_MB, **parameters}
    started = time.process_time()

    def interrupt_at_limit(_: object) -> None:
        if time.process_time() - started > limit:
            signal.raise_signal(signal.SIGINT)

    # `time_limit` is on the wall clock, so it is set out of the way.
    options = {"engine": engine, "jobs": 1, "time_limit": math.inf, "parameters": parameters}
    result = minfsm.infer(traces, progress=interrupt_at_limit, **options)
    seconds, stats = time.process_time() - started, result.stats
    # A diagram operation still under way must not be charged to the next run.
    for thread in threading.enumerate():
        if thread.name == "minfsm implicit":
            thread.join()
    # The greedy stand-in may meet the lower bound, but that is no success of the paper's engines.
    stopped = seconds > limit or (engine == "implicit" and "mappings" not in stats)
    states = None if stopped or result.status != "minimal" else result.states
    return Outcome(states, min(seconds, limit), stats.get("peak_nodes", 0), stats.get("fits", 0))
