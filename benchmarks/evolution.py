"""Evolution on the protocol sender of Araújo, Mesquita and Pedroza, and on larger targets.

python -m benchmarks.evolution [table] [causes] [tuned] [speed] [sizes] [--quick]
"""

import argparse
import math
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from statistics import mean, median
from typing import Any, NamedTuple

import minfsm
from benchmarks.harness import format_seconds, pinned, print_table
from minfsm import Machine, Traces, training_length
from minfsm.analysis.partition import merge_equivalent
from minfsm.core.machine import Transition
from minfsm.core.options import Options
from minfsm.engines.evolve.evolution import Evolution
from minfsm.generate import random_machine, random_walks

# The chromosome under Figure 4: for each state and input, a next state and an output.
CHROMOSOME = "524146464646 524146464643 264326412634 364336412536 524146464646 564330415656"
SENDER = Machine.build(
    "mealy",
    [None] * 6,
    [
        Transition(state, str(symbol), int(row[2 * symbol]), row[2 * symbol + 1])
        for state, row in enumerate(CHROMOSOME.split())
        for symbol in range(6)
    ],
)
TRACES, STEPS, STATES, GENERATIONS = 18, 32, 6, 1500
# A tuned generation holds several local searches, so on larger targets there are fewer.
TUNED_GENERATIONS = 150
FIRST_FIT = {"shrink_patience": 0}

# Each column's setup, its parameters, and the paper's successes in 50 runs.
TABLE_1 = [
    ("plain", {}, 10),
    ("operators", {}, 26),
    ("paper", {"similarity": 0.16}, 32),
    ("paper", {"similarity": 0.27}, 38),
    ("paper", {"similarity": 0.38}, 32),
    ("paper", {"similarity": 0.55}, 27),
]


class Outcome(NamedTuple):
    states: int | None
    """None if no exact fit was found."""
    stats: dict[str, Any]


def evolve(traces: Traces, **options: Any) -> Outcome:
    options = {"max_states": STATES, "generations": GENERATIONS, "time_limit": 3600, **options}
    try:
        result = minfsm.infer(traces, engine="evolve", **options)
    except minfsm.NoMachineError as error:
        return Outcome(None, error.stats)
    return Outcome(result.states, result.stats)


def uniform_traces(seed: int) -> Traces:
    return random_walks(SENDER, TRACES, STEPS, seed)


def balanced_traces(seed: int) -> Traces:
    """Walks like a tester's: mostly the input that leads to the state least visited so far."""
    rng, traces, visits = random.Random(seed), Traces("mealy"), Counter()
    for line in range(TRACES):
        state, steps = 0, []
        for _ in range(STEPS):
            choices = [SENDER.step(state, symbol) for symbol in rng.sample(SENDER.inputs, 6)]
            steered = min(choices, key=lambda step: visits[step.output, step.target])
            step = steered if rng.random() < 0.5 else choices[0]
            visits[step.output, step.target] += 1
            steps.append((step.input, step.output))
            state = step.target
        traces.add_trace(None, steps, line + 1)
    return traces


def runs(sample: Callable[[int], Traces], seeds: int, **options: Any) -> list[Outcome]:
    """Each seed draws its own traces, and every setup meets the same ones."""
    return [evolve(sample(seed), seed=seed, **options) for seed in range(seeds)]


def fits(outcomes: list[Outcome]) -> int:
    return sum(outcome.states is not None for outcome in outcomes)


def with_interval(successes: int, trials: int) -> str:
    """A count with Wilson's 95% interval, in the same units."""
    z = 1.96
    middle = successes + z * z / 2
    spread = z * math.sqrt(successes * (trials - successes) / trials + z * z / 4)
    low, high = ((middle + side * spread) * trials / (trials + z * z) for side in (-1, 1))
    return f"{successes} ({max(0, low):.0f}–{high:.0f})"


def median_of(outcomes: list[Outcome], key: str) -> str:
    return f"{median(outcome.stats[key] for outcome in outcomes):,.0f}"


def table(seeds: int) -> None:
    def rows() -> Iterator[list[object]]:
        for setup, parameters, published in TABLE_1:
            name = setup + "".join(f", Sf > {least}" for least in parameters.values())
            row: list[object] = [name, with_interval(published, 50)]
            for sample in (uniform_traces, balanced_traces):
                outcomes = runs(sample, seeds, setup=setup, parameters=parameters)
                escaped = sum(bool(outcome.stats["escapes"]) for outcome in outcomes)
                row += [with_interval(fits(outcomes), seeds), escaped]
            yield row

    ours = [f"uniform, of {seeds}", "runs that escape", f"balanced, of {seeds}", "runs that escape"]
    print_table(["setup", "paper, of 50", *ours], rows())


def causes(seeds: int) -> None:
    """Vary what the paper leaves open, and what keeps its escape from working."""
    variants = [
        (uniform_traces, "paper", {"cutoff": 1}),
        (uniform_traces, "paper", {"cutoff": 1, "penalty": 0.1}),
        (balanced_traces, "paper", {"cutoff": 1, "penalty": 0.1}),
        (balanced_traces, "plain", {"crossover": "segment"}),
        (balanced_traces, "paper", {"crossover": "segment"}),
        (balanced_traces, "plain", {"pressure": 1.4}),
        (balanced_traces, "paper", {"pressure": 1.4}),
    ]

    def rows() -> Iterator[list[object]]:
        for sample, setup, parameters in variants:
            outcomes = runs(sample, seeds, setup=setup, parameters=parameters)
            changed = ", ".join(f"{name} {value}" for name, value in parameters.items())
            yield [_name(sample), setup, changed, with_interval(fits(outcomes), seeds)]

    print_table(["traces", "setup", "changed", f"fits, of {seeds}"], rows())
    print_table(["Sf above", "median share penalised"], penalised_shares(max(2, seeds // 5)))


def penalised_shares(seeds: int) -> Iterator[list[object]]:
    """How much of the population counts as a variant of the best, while a penalty lasts."""
    for least in (0.16, 0.27, 0.38, 0.55):
        shares = []
        for seed in range(seeds):
            options = Options("evolve", setup="paper", seed=seed, parameters={"similarity": least})
            evolution = Evolution(balanced_traces(seed), options, STATES)
            while evolution.generation < 500 and not evolution.population.fit:
                list(evolution.step())
                if evolution.escape.optimum:
                    members = evolution.population.members
                    shares.append(mean(member.standing < member.hits for member in members))
        yield [least, f"{median(shares):.1%}"]


def tuned(seeds: int) -> None:
    def rows() -> Iterator[list[object]]:
        for sample in (uniform_traces, balanced_traces):
            outcomes = runs(sample, seeds)
            least = [minfsm.infer(sample(seed), jobs=1) for seed in range(seeds)]
            sizes = Counter(outcome.states for outcome in outcomes if outcome.states)
            yield [
                _name(sample),
                with_interval(fits(outcomes), seeds),
                median_of(outcomes, "evaluations"),
                f"{max(outcome.stats['evaluations'] for outcome in outcomes):,}",
                ", ".join(f"{size} in {count}" for size, count in sizes.most_common()),
                sum(o.states == m.lower_bound for o, m in zip(outcomes, least, strict=True)),
            ]

    header = ["traces", f"fits, of {seeds}", "median evaluations", "most", "states"]
    print_table([*header, "at the proven minimum"], rows())


def speed(seeds: int) -> None:
    if find_spec("deap") is None:
        print("DEAP is left out: it is not installed.\n")
        return
    from benchmarks import evolution_deap

    def ours(traces: Traces, seed: int) -> tuple[int, float]:
        stats = evolve(traces, seed=seed, setup="paper").stats
        return stats["generations"], stats["best_fitness"]

    def theirs(traces: Traces, seed: int) -> tuple[int, float]:
        return evolution_deap.evolve(traces, STATES, GENERATIONS, seed)

    samples = [uniform_traces(seed) for seed in range(max(1, seeds // 16))]
    evolve(samples[0], generations=1)  # Imports are not part of a generation.
    rates, rows = [], []
    for name, program in (("DEAP", theirs), ("minfsm", ours)):
        with pinned():
            started = time.perf_counter()
            generations, best = zip(*map(program, samples, range(seeds)), strict=True)
            rates.append(sum(generations) / (time.perf_counter() - started))
        ratio = f"{rates[-1] / rates[0]:.0f}×"
        rows.append(
            [name, f"{sum(generations):,}", f"{median(best):g}", f"{rates[-1]:,.0f}", ratio]
        )
    print_table(["program", "generations", "median best fitness", "a second", "ratio"], rows)


def sizes(seeds: int) -> None:
    """Random Mealy machines, with as much data for their size as the paper gives its sender."""
    seeds = max(1, seeds // 5)

    def rows() -> Iterator[list[object]]:
        for inputs, outputs in ((2, 2), (6, 7)):
            for states in (10, 20, 30):
                count = round(TRACES * training_length(states, inputs) / training_length(5, 6))
                sample = partial(random_target, states, inputs, outputs, count)
                row: list[object] = [f"{inputs}, {outputs}", states, count]
                for setup, generations in (("paper", GENERATIONS), ("tuned", TUNED_GENERATIONS)):
                    started = time.process_time()
                    limits = {"max_states": states + states // 5, "generations": generations}
                    outcomes = runs(sample, seeds, setup=setup, parameters=FIRST_FIT, **limits)
                    seconds = format_seconds((time.process_time() - started) / seeds)
                    shares = [o.stats["best_fitness"] / o.stats["max_fitness"] for o in outcomes]
                    row += [fits(outcomes), f"{median(shares):.0%}", seconds]
                yield row

    each = [f"fits, of {seeds}", "median fitness", "CPU a run"]
    columns = [f"{setup}: {each[0]}" for setup in ("paper", "tuned")]
    header = ["inputs, outputs", "states", "traces", columns[0], *each[1:], columns[1], *each[1:]]
    print_table(header, rows())


def random_target(states: int, inputs: int, outputs: int, count: int, seed: int) -> Traces:
    """Walks on the first random machine drawn that needs all its states."""
    drawn = (random_machine(states, inputs, outputs, seed=seed * 10**6 + at) for at in range(10**6))
    target = next(
        machine
        for machine in drawn
        if machine.states == states and merge_equivalent(machine).states == states
    )
    return random_walks(target, count, STEPS, seed)


def _name(sample: Callable[[int], Traces]) -> str:
    return sample.__name__.removesuffix("_traces")


def main() -> None:
    parts = {part.__name__: part for part in (table, causes, tuned, speed, sizes)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--quick", action="store_true", help="2 seeds in place of 50")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for name in arguments.parts or parts:
        parts[name](2 if arguments.quick else 50)


if __name__ == "__main__":
    main()
