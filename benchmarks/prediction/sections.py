"""The tables. A section's docstring is its caption."""

import json
import sys
from math import log2
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

import minfsm
from benchmarks.harness import (
    MINFSM,
    Run,
    format_seconds,
    geometric_mean,
    print_table,
    run_process,
)
from benchmarks.prediction.peers import aalpy_machines, flexfringe, write_abbadingo
from minfsm import Machine, Traces, generate
from minfsm.analysis.completion import complete
from minfsm.formats.trace_text import format_traces

SPARSE = [(64, 2499), (128, 7553), (256, 19834), (512, 60000), (64, 1521), (128, 4382)]
NOISY = [10, 20, 30, 50]
ABBADINGO = {"train.a": 61, "train.2": 138, "train.s": 506}
_UNSEEN_WORDS = 1800
_UNSEEN_SEED = 1 << 20
_FIRST_MACHINE = """
import sys, minfsm
from minfsm.analysis.task import Task
from minfsm.core.growing import build_tree
from minfsm.core.options import Options
from minfsm.engines.merge import run
task = Task(build_tree(minfsm.read_traces(sys.argv[1])), Options())
work = run(task)
while not task.answer:
    next(work, None)
print(task.answer.machine().states)
"""


class Setup(NamedTuple):
    corpus: Path
    seeds: range
    rows: list[int] | None
    time_limit: float | None
    flexfringe: list[str] | None
    scratch: Path

    def limit(self, usual: float) -> float:
        return self.time_limit or usual

    def chosen(self, rows: list) -> list:
        return [row for number, row in enumerate(rows, 1) if number in (self.rows or [number])]

    def protocols(self) -> dict[str, Machine]:
        files = sorted((self.corpus / "protocols").glob("*.dot"))
        return {file.stem: minfsm.read_machine(file) for file in files}


def _accuracy(machine: Machine | None, traces: Traces) -> float:
    return minfsm.replay(machine, traces).accuracy if machine else 0.0


def _percent(shares: list[float]) -> str:
    return ", ".join(f"{100 * share:.1f}" for share in shares)


def _cost(run: Run) -> str:
    return f"{format_seconds(run.seconds)}, {run.megabytes:,.0f} MB"


def _infer(path: Path, *options: object) -> tuple[Run, dict]:
    run = run_process([*MINFSM, "infer", path, "--json", "--jobs", 1, *options], 300)
    if run.exit_status != 0:
        raise SystemExit(f"minfsm failed on {path}: {run.stderr}")
    return run, json.loads(run.stdout)


def protocols(setup: Setup) -> None:
    """Mean error on 500 unseen walks, after 200 walks of 25 steps; default engine, one core."""
    ratios, worse = [], []

    def row(name: str, target: Machine) -> list[object]:
        errors, sizes = [], []
        for seed in setup.seeds:
            traces = generate.random_walks(target, 200, 25, seed)
            unseen = generate.random_walks(target, 500, 25, seed + _UNSEEN_SEED)
            ours = minfsm.infer(traces, time_limit=setup.limit(10), jobs=1).machine
            machines = [ours, complete(ours, "guess"), *aalpy_machines(traces)]
            errors.append([1 - _accuracy(machine, unseen) for machine in machines])
            sizes.append(ours.states)
        means = [fmean(column) for column in zip(*errors, strict=True)]
        # One step is added to each count of errors, so that two perfect machines tie.
        step = 1 / (500 * 25)
        ratios.append((means[0] + step) / (min(means[2:]) + step))
        worse.extend([name] if ratios[-1] > 1 else [])
        return [name, target.states, round(fmean(sizes)), *(f"{mean:.2%}" for mean in means)]

    header = ["machine", "states", "found", "minfsm", "with `--complete guess`", "RPNI", "EDSM"]
    print_table(header, (row(*each) for each in setup.protocols().items()))
    print(
        f"minfsm's error over the better learner's, geometric mean: {geometric_mean(ratios):.2f}."
    )
    print(f"Worse on: {', '.join(worse) or 'none'}.\n")


def sparse(setup: Setup) -> None:
    """Random DFAs as in Abbadingo One: accuracy on 1,800 unseen words; default engine, one core."""
    limit = setup.limit(60)

    def row(states: int, count: int) -> list[object]:
        ours, theirs, seconds = [], [], []
        for seed in setup.seeds:
            target, longest = generate.abbadingo_dfa(states, seed), round(2 * log2(states) + 3)
            words = generate.labelled_words(target, count + _UNSEEN_WORDS, longest, seed)
            seen, unseen = words.select(range(count)), words.select(range(count, len(words)))
            result = minfsm.infer(seen, time_limit=limit, jobs=1)
            ours.append(_accuracy(result.machine, unseen))
            seconds.append(result.seconds)
            if setup.flexfringe:
                write_abbadingo(seen, path := setup.scratch / "words")
                theirs.append(
                    _accuracy(flexfringe(setup.flexfringe, path, limit, setup.scratch)[1], unseen)
                )
        solved = f"{sum(share >= 0.99 for share in ours)} of {len(ours)}"
        time = format_seconds(median(seconds))
        return [f"{states}/{count:,}", solved, time, _percent(ours), _percent(theirs)]

    header = ["states/words", f"99% in {limit:g} s", "median time", "accuracy, %", "FlexFringe, %"]
    print_table(header, (row(*size) for size in setup.chosen(SPARSE)))


def abbadingo(setup: Setup) -> None:
    """The competition's files, whole process on one core.

    The first machine is `merge`'s, from a process that ends there.
    """

    def row(name: str, states: int) -> list[object]:
        path = setup.corpus / "abbadingo" / name
        first = run_process([sys.executable, "-c", _FIRST_MACHINE, path], 300)
        run, result = _infer(path)
        cells = [
            name,
            states,
            f"{first.stdout.strip()}: {_cost(first)}",
            f"{result['states']}: {_cost(run)}",
        ]
        if setup.flexfringe:
            run, machine = flexfringe(setup.flexfringe, path, setup.limit(30), setup.scratch)
            cells.append(f"{machine.states if machine else 'unfinished'}: {_cost(run)}")
        return cells

    header = ["file", "target", "first machine", "`minfsm infer`", "FlexFringe"]
    print_table(header, (row(*each) for each in ABBADINGO.items()))


def stamina(setup: Setup) -> None:
    """StaMinA's training sets, whose targets have about 50 states, with a fifth held out."""

    def row(path: Path) -> list[object]:
        words = minfsm.read_traces(path)
        seen = words.select(at for at in range(len(words)) if at % 5)
        unseen = words.select(range(0, len(words), 5))
        machine = minfsm.infer(seen, time_limit=setup.limit(10), jobs=1).machine
        shares = (_accuracy(each, unseen) for each in (machine, complete(machine, "sink")))
        return [path.name, len(words.inputs), machine.states, *(f"{share:.1%}" for share in shares)]

    header = ["file", "symbols", "states", "accuracy", "with `--complete sink`"]
    print_table(header, map(row, sorted((setup.corpus / "stamina").iterdir())))


def noisy(setup: Setup) -> None:
    """10% wrong labels, 100 words a state, up to 15 long: accuracy on clean words, one core."""
    limit = setup.limit(60)

    def row(states: int) -> list[object]:
        shares, seconds = [], []
        for seed in setup.seeds:
            target = generate.abbadingo_dfa(states, seed)
            words = generate.labelled_words(target, 100 * states, 15, seed, noise=0.1)
            clean = generate.labelled_words(target, 5000, 15, seed + _UNSEEN_SEED)
            result = minfsm.infer(words, noise="auto", time_limit=limit, jobs=1)
            shares.append(_accuracy(result.machine, clean))
            seconds.append(result.seconds)
        solved = f"{sum(share >= 0.99 for share in shares)} of {len(shares)}"
        return [states, solved, format_seconds(median(seconds)), _percent(shares)]

    header = ["states", f"99% in {limit:g} s", "median time", "accuracy, %"]
    print_table(header, map(row, setup.chosen(NOISY)))


def wrong_rows(setup: Setup) -> None:
    """1,000 walks of 25 steps with 1% wrong outputs, under `--noise auto`."""

    def row(name: str, target: Machine) -> list[object]:
        traces = generate.random_walks(target, 1000, 25, setup.seeds[0], noise=0.01)
        result = minfsm.infer(traces, noise="auto", time_limit=setup.limit(10), jobs=1)
        wrong = {each[:3] for each in minfsm.replay(target, traces, traces.steps).first_mismatches}
        named = {each[:3] for each in result.suspects}
        same = "yes" if minfsm.diff(result.machine, target).equivalent else "no"
        sizes = minfsm.minimize(target).states, result.states
        return [name, *sizes, same, f"{len(wrong & named)} of {len(wrong)}", len(named - wrong)]

    header = ["machine", "states", "found", "equivalent", "wrong rows named", "right rows named"]
    print_table(header, (row(*each) for each in setup.protocols().items()))


def scale(setup: Setup) -> None:
    """Walks of 25 steps, from a file to a machine; whole process on one core."""
    protocol = next(machine for machine in setup.protocols().values() if machine.states == 18)
    jobs = [("an 18-state protocol", protocol, walks) for walks in (40_000, 400_000)]
    for symbols in (10, 1000):
        target = generate.random_machine(10, symbols, 10, seed=setup.seeds[0])
        jobs.append((f"10 states, {symbols:,} inputs", target, 40_000))

    def row(name: str, target: Machine, walks: int) -> list[object]:
        path = setup.scratch / "walks.txt"
        traces = generate.random_walks(target, walks, 25, setup.seeds[0])
        path.write_text(format_traces(traces), encoding="utf-8")
        run, result = _infer(path)
        return [name, f"{25 * walks:,}", f"{result['states']}, {result['status']}", _cost(run)]

    print_table(["target", "steps", "states", "time and memory"], (row(*job) for job in jobs))
