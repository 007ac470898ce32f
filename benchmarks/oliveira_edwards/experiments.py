"""The experiments. Each prints its tables and draws its figures."""

from itertools import count, islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

import minfsm
from benchmarks.harness import format_seconds, geometric_mean, print_table
from benchmarks.oliveira_edwards import plots
from benchmarks.oliveira_edwards.runs import ENGINES, Outcome, Problem, Runner

# Each row with the paper's successful runs of five, by mmm and by iasmin.
TABLE_4_1 = [
    ("2-room", "rooms", 2, 5, 5),
    ("3-room", "rooms", 3, 3, 1),
    ("4-room", "rooms", 4, 0, 0),
    ("2×2 board", "checkerboard", 2, 5, 5),
    ("3×3 board", "checkerboard", 3, 5, 5),
    ("4×4 board", "checkerboard", 4, 0, 0),
    ("4-counter", "counter", 4, 5, 5),
    ("5-counter", "counter", 5, 5, 5),
    ("6-counter", "counter", 6, 5, 5),
    ("7-counter", "counter", 7, 5, 5),
    ("8-counter", "counter", 8, 0, 0),
]
TECHNIQUES = {
    "incompatibility": "incompatibility constraints",
    "clique": "clique and allowed sets",
    "degree_order": "variable order by degree",
    "simulation": "implicit simulation",
    "constrained_first": "most constrained first (ours)",
}
_FULL_LIMIT = 60
# Runs that there are few of get this many times the limit.
_LONGER = 3


class Setup(NamedTuple):
    runner: Runner
    limit: float
    samples: int
    seed: int
    folder: Path
    quick: bool

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + self.samples)


def states(setup: Setup) -> None:
    """Figures 4.5 and 4.6: random machines, twenty strings of thirty steps."""
    runs: dict[str, list[tuple[int, Outcome]]] = {engine: [] for engine in ENGINES}
    for size in range(4, 7 if setup.quick else 24):
        for seed in setup.seeds:
            problem = Problem("random_machine", size, seed, machine_seed=100 * seed + size)
            outcomes = [setup.runner.run(problem, engine, setup.limit) for engine in ENGINES]
            minima = {outcome.states for outcome in outcomes} - {None}
            assert len(minima) <= 1, f"the engines disagree on {problem}"
            smallest = minima.pop() if minima else problem.estimate()
            for engine, outcome in zip(ENGINES, outcomes, strict=True):
                runs[engine].append((smallest, outcome))
    rows = []
    for engine, found in runs.items():
        solved = [size for size, outcome in found if outcome.states]
        failed = [size for size, outcome in found if not outcome.states]
        share = f"{len(solved)} of {len(found)}"
        rows.append([engine, share, min(failed, default="none"), max(solved, default="none")])
    print_table(["engine", "solved", "fewest states failed", "most states solved"], rows)
    plots.against_states(runs, setup.limit, setup.folder)


def length(setup: Setup) -> None:
    """Figures 4.7 and 4.8: prefixes of two strings of one 9-state machine; time and fits."""
    [machine_seed] = _nine_state_seeds(setup.seed, 1)
    short = [20, 40] if setup.quick else [20, 40, 60, 80, 100, 125, 150, 200, 300, 400, 500]
    long = [2_000] if setup.quick else [2_000, 2_000_000, 4_000_000, 8_000_000]
    curves = []
    for seed in (setup.seed, setup.seed + 1):
        problem = Problem("random_machine", 9, seed, 1, machine_seed=machine_seed)
        limit = setup.limit if setup.quick else _FULL_LIMIT
        curves.append(
            {
                n: setup.runner.run(problem._replace(length=n), "explicit", limit)
                for n in [*short, *long]
            }
        )
    rows = ([f"{n:,}", *(_time_and_fits(curve[n]) for curve in curves)] for n in [short[-1], *long])
    print_table(["steps", "first string", "second string"], rows)
    plots.against_length(curves, short[-1], setup.folder)


def strings(setup: Setup) -> None:
    """Figure 4.9: 1,000 steps, split into ever more strings."""
    numbers = [1, 10, 50] if setup.quick else [1, 2, 4, 5, 8, 10, 20, 25, 40, 50]
    curves = [
        {
            n: setup.runner.run(
                Problem("random_machine", 9, seed, n, 1000 // n, seed),
                "explicit",
                _LONGER * setup.limit,
            )
            for n in numbers
        }
        for seed in _nine_state_seeds(setup.seed, setup.samples)
    ]
    medians = [format_seconds(median(curve[n].seconds for curve in curves)) for n in numbers]
    print_table(["strings", *map(str, numbers)], [["median time", *medians]])
    plots.against_strings(curves, setup.folder)


def worlds(setup: Setup) -> None:
    """Table 4.1: the robot worlds. A cell gives the runs solved, and the slowest of those."""

    def cell(family: str, size: int, engine: str, solved_in_paper: bool) -> str:
        limit = _FULL_LIMIT if solved_in_paper else _LONGER * setup.limit
        outcomes = [setup.runner.run(Problem(family, size, s), engine, limit) for s in setup.seeds]
        times = [outcome.seconds for outcome in outcomes if outcome.states]
        return f"{len(times)} ({format_seconds(max(times))})" if times else "0"

    def row(name: str, family: str, size: int, mmm: int, iasmin: int) -> list[object]:
        explicit, implicit, auto = (cell(family, size, engine, mmm > 0) for engine in ENGINES)
        return [name, mmm, explicit, iasmin, implicit, auto]

    print_table(
        ["problem", "paper: mmm", "explicit", "paper: iasmin", "implicit", "auto"],
        (row(*world) for world in TABLE_4_1[: 1 if setup.quick else None]),
    )


def techniques(setup: Setup) -> None:
    """Section 3.3.3, each technique off in turn: geometric means of peak nodes and time."""
    problems = {"2-room": ("rooms", 2), "7-counter": ("counter", 7)}
    problems |= {"random, 8": ("random_machine", 8), "3×3 board": ("checkerboard", 3)}
    families = dict(islice(problems.items(), 1 if setup.quick else None))
    settings = {"all on": {}}
    settings |= {f"no {text}": {name: False} for name, text in TECHNIQUES.items()}

    def cell(family: str, size: int, parameters: dict[str, bool]) -> str:
        outcomes = [
            setup.runner.run(
                Problem(family, size, seed, machine_seed=seed),
                "implicit",
                _LONGER * setup.limit,
                **parameters,
            )
            for seed in setup.seeds[:3]
        ]
        failed = sum(not outcome.states for outcome in outcomes)
        nodes = geometric_mean(outcome.peak_nodes for outcome in outcomes)
        seconds = format_seconds(geometric_mean(outcome.seconds for outcome in outcomes))
        if failed:
            return f"≥ {nodes:,.0f}; > {seconds} ({failed} stopped)"
        return f"{nodes:,.0f}; {seconds}"

    print_table(
        ["setting", *families],
        (
            [name, *(cell(*family, parameters) for family in families.values())]
            for name, parameters in settings.items()
        ),
    )


def _nine_state_seeds(first: int, wanted: int) -> list[int]:
    """Seeds whose random machine keeps all nine states when minimised."""

    def keeps_nine(seed: int) -> bool:
        return minfsm.minimize(minfsm.generate.random_machine(9, seed=seed)).states == 9

    return list(islice(filter(keeps_nine, count(first)), wanted))


def _time_and_fits(outcome: Outcome) -> str:
    return f"{format_seconds(outcome.seconds)}; {outcome.fits:,}" if outcome.states else "failed"
