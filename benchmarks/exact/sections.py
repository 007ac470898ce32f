"""The tables about minfsm alone. A section's docstring is its caption."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.exact.bench import Bench
from benchmarks.exact.contenders import Outcome, finished
from benchmarks.exact.problems import (
    FOUR_ROOMS,
    LONG,
    ONE_TRACE,
    RANDOM,
    SMALL,
    WORLDS,
    CorpusFile,
    Problem,
    Sample,
)
from benchmarks.harness import MINFSM, format_seconds, print_table, run_process

USUAL_LIMIT = 60
_CORPUS_LIMIT = 10
_FOUR_ROOMS_LIMIT = 20
_STARTS = 21
_SINGLE_ENGINES = ("search", "sat")


def corpus(bench: Bench) -> None:
    """Corpus files through the API on one core, reading included."""
    limit = bench.limit(_CORPUS_LIMIT)
    rows, left_open = [], []
    for folder, files in bench.folders().items():
        outcomes = {file: bench.api(file, limit) for file in files}
        seconds = [outcome.seconds for outcome in outcomes.values()]
        unproven = [file for file, outcome in outcomes.items() if not outcome.proven]
        wrong = sum(outcome.contradicts(file.published) for file, outcome in outcomes.items())
        published = sum(file.published is not None for file in files)
        times = map(format_seconds, (median(seconds), max(seconds), sum(seconds)))
        rows.append([folder, len(files), len(files) - len(unproven), *times, published, wrong])
        left_open += unproven
    header = ["folder", "files", f"proven in {limit:g} s", "median", "slowest", "in all"]
    print_table([*header, "published minima", "disagreements"], rows)
    if left_open:
        limit = bench.limit(USUAL_LIMIT)
        print(f"The rest through the command, with {limit:g} s and --jobs {bench.options.jobs}.\n")
        print_table(["file", "states", "time"], (_retried(bench, f, limit) for f in left_open))


def _retried(bench: Bench, file: CorpusFile, limit: float) -> list[str]:
    outcome = bench.command(file, limit)
    return [file.name, outcome.bounds, format_seconds(outcome.seconds)]


def startup(bench: Bench) -> None:
    """A small job through the command on one core: the median of 21 runs."""

    def typical(command: list[str], path: Path) -> Outcome:
        runs = [run_process([*command, path], USUAL_LIMIT) for _ in range(_STARTS)]
        finished(runs[0], command[0])
        return Outcome(median(run.seconds for run in runs))

    commands = {
        "python -c pass": [sys.executable, "-c", "pass"],
        "minfsm infer": [*MINFSM, "infer"],
    }
    bare, job = (
        bench.measure("minfsm", bench.samples(SMALL)[0], name, partial(typical, command)).seconds
        for name, command in commands.items()
    )
    row = [format_seconds(bare), format_seconds(job), f"{job / bare:.1f}"]
    print_table([*(f"`{name}`" for name in commands), "ratio"], [row])


def long(bench: Bench) -> None:
    """One trace from 8 states with 3 inputs and 3 outputs, through the command on one core."""
    limit = bench.limit(USUAL_LIMIT)
    lengths = (1000, 10_000) if bench.options.quick else (100_000, 1_000_000)

    def row(sample: Sample) -> list[object]:
        short, full = (bench.command(sample._replace(steps=n), limit, cores=1) for n in lengths)
        cells = [
            f"{run.bounds} states, {format_seconds(run.seconds)}, {run.megabytes or 0:.0f} MB"
            for run in (short, full)
        ]
        return [sample.seed, *cells, f"{full.seconds / short.seconds:.1f}"]

    header = ["seed", *(f"{steps:,} steps" for steps in lengths), "ratio of times"]
    print_table(header, map(row, bench.samples(LONG)))


def worlds(bench: Bench) -> None:
    """Oliveira and Edwards's Table 4.1, and the 12-counter, through the command."""
    _families(bench, WORLDS, [bench.limit(USUAL_LIMIT)])


def rooms(bench: Bench) -> None:
    """The 4-room, whose own machine has 16 states, through the command."""
    _families(bench, [FOUR_ROOMS], sorted(set(map(bench.limit, (_FOUR_ROOMS_LIMIT, USUAL_LIMIT)))))


def random(bench: Bench) -> None:
    """Random Mealy machines with two inputs and two outputs, through the command."""
    _families(bench, [RANDOM, ONE_TRACE], [bench.limit(USUAL_LIMIT)])


def _families(bench: Bench, families: list[Sample], limits: list[float]) -> None:
    def row(family: Sample, limit: float) -> list[str]:
        outcomes = [bench.command(sample, limit) for sample in bench.samples(family)]
        seconds = [outcome.seconds for outcome in outcomes]
        return [
            family.family,
            f"{family.traces}×{family.steps}",
            f"{limit:g} s",
            f"{sum(outcome.proven for outcome in outcomes)} of {len(outcomes)}",
            format_seconds(median(seconds)),
            format_seconds(max(seconds)),
            ", ".join(outcome.bounds for outcome in outcomes),
        ]

    print_table(
        ["target", "traces×steps", "limit", "proven", "median", "slowest", "states"],
        (row(family, limit) for family in families for limit in limits),
    )


def portfolio(bench: Bench) -> None:
    """`auto` against each single engine, on the problems that take it over a second.

    An engine is stopped once it has taken as long as `auto` did.
    """
    header = ["problem", "auto", *_SINGLE_ENGINES, "auto / best engine"]
    print_table(header, _races(bench))


def _races(bench: Bench) -> Iterator[list[str]]:
    limit = bench.limit(USUAL_LIMIT)
    problems: list[Problem] = [s for f in [*WORLDS, RANDOM, ONE_TRACE] for s in bench.samples(f)]
    for files in bench.folders().values():
        # The command adds its start-up to the API's time.
        problems += [f for f in files if bench.api(f, bench.limit(_CORPUS_LIMIT)).seconds > 0.5]
    for problem in problems:
        auto = bench.command(problem, limit, engine="auto")
        if auto.seconds <= 1:
            continue
        allowed = min(limit, round(auto.seconds, 2))
        singles = [bench.command(problem, allowed, engine=name) for name in _SINGLE_ENGINES]
        best = min((single.seconds for single in singles if single.proven), default=None)
        if best is None:
            ratio = "under 1" if auto.proven else "no proof"
        else:
            ratio = f"{'' if auto.proven else 'over '}{auto.seconds / best:.2f}"
        times = [format_seconds(o.seconds) if o.proven else "unfinished" for o in (auto, *singles)]
        yield [problem.name, *times, ratio]
