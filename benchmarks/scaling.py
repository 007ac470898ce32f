"""A hard proof on one core, on two local jobs and on two Dask workers, and a projection beyond.

The proof rules out every machine up to some size for 20 walks of 30 steps on a 40-state machine.
"""

import argparse
import heapq
import logging
import time
from concurrent.futures import Future
from contextlib import closing, suppress

from distributed import Client, LocalCluster

import minfsm
from benchmarks.harness import format_seconds, pinned, print_table
from minfsm import generate
from minfsm.analysis.pool import Pool
from minfsm.analysis.task import Task
from minfsm.core.growing import build_tree
from minfsm.core.options import Options
from minfsm.engines import search

PROJECTED = (2, 64, 1024)
# Assumed: what the one directing process spends on a case, and a case's time on the network.
DISPATCH_SECONDS = 0.001
ROUND_TRIP_SECONDS = 0.01


class Recorder(Pool):
    """Searches each case on the spot, and notes its time and the cases that it leaves."""

    remote = True

    def __init__(self) -> None:
        self.cases: dict[int, tuple[object, float, tuple]] = {}

    def room(self) -> int:
        return 1

    def submit(self, function, shared, own) -> Future:
        started, future = time.perf_counter(), Future()
        future.set_result(function(shared, own))
        self.cases[id(own)] = own, time.perf_counter() - started, future.result().rest
        return future

    def result(self, future: Future) -> object:
        return future.result()

    def makespan(self, workers: int) -> float:
        """The cases replayed on this many workers. Each starts once its parent has reported."""
        children = {id(case) for _, _, rest in self.cases.values() for case in rest}
        end = 0.0
        for root in (key for key in self.cases if key not in children):
            ready, free, director = [(end, root)], [end] * workers, end
            while ready:
                since, key = heapq.heappop(ready)
                _, seconds, rest = self.cases[key]
                director = max(director, since) + DISPATCH_SECONDS
                done = max(director, free[0]) + seconds
                heapq.heapreplace(free, done)
                end = max(end, done + ROUND_TRIP_SECONDS)
                for case in (case for case in rest if id(case) in self.cases):
                    heapq.heappush(ready, (done + ROUND_TRIP_SECONDS, id(case)))
        return end


def record(traces: minfsm.Traces, least: float) -> tuple[int, float, Recorder]:
    """The first size that takes at least this long to reach and rule out, and its cases."""
    task, recorder = Task(build_tree(traces), Options()), Recorder()
    started, lower = time.perf_counter(), task.lower
    with closing(search.run(task, recorder)) as work:
        for _ in work:
            if task.lower > lower and time.perf_counter() - started >= least:
                break
            lower = task.lower
    return task.lower - 1, time.perf_counter() - started, recorder


def refuting(traces: minfsm.Traces, size: int, **options: object) -> float:
    started = time.perf_counter()
    with suppress(minfsm.NoMachineError):
        minfsm.infer(traces, max_states=size, time_limit=3600, **options)
        raise SystemExit(f"a machine of {size} states fits after all")
    return time.perf_counter() - started


def row(seed: int, least: float) -> list[object]:
    traces = generate.random_walks(generate.random_machine(40, seed=seed), 20, 30, seed)
    with pinned(1):
        size, recorded, recorder = record(traces, least)
        alone = refuting(traces, size, jobs=1)
    local = refuting(traces, size, jobs=2)
    settings = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster,
        Client(cluster) as client,
    ):
        remote = refuting(traces, size, scheduler=client)
    serial = recorded - sum(seconds for _, seconds, _ in recorder.cases.values())
    measured = [f"{format_seconds(s)} ({alone / s:.2f}×)" for s in (local, remote)]
    projected = [f"{recorded / (serial + recorder.makespan(n)):.1f}×" for n in PROJECTED]
    return [seed, size, len(recorder.cases), format_seconds(alone), *measured, *projected]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2], metavar="N")
    parser.add_argument("--least", type=float, default=15, metavar="SECONDS", help="of a proof")
    options = parser.parse_args()
    header = ["seed", "size ruled out", "cases", "one core", "`--jobs 2`", "2 Dask workers"]
    header += [f"{workers:,} projected" for workers in PROJECTED]
    print_table(header, (row(seed, options.least) for seed in options.seeds))


if __name__ == "__main__":
    main()
