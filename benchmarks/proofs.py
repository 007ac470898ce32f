"""Proofs for a corpus, and how soon the suggested inputs reveal a hidden machine.

    python -m benchmarks.proofs [CORPUS] [--quick]

CORPUS is a folder of trace files. Without it only the second table is made.
"""

import argparse
import random
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import mean, median
from time import perf_counter

import minfsm
from benchmarks.harness import format_seconds, pinned, print_table
from minfsm import Machine, Result, Traces, generate
from minfsm.analysis.partition import merge_equivalent

LIMIT = 10.0
HIDDEN_STATES = 8
FIRST_TRACES, FIRST_LENGTH = 3, 5
WALK_LENGTHS = (10, 20, 40)
MOST_STEPS = 3_000

Recorder = Callable[[Result, random.Random], Iterable[Sequence[str]]]


def proof_rows(files: Sequence[Path], limit: float) -> Iterable[Sequence[object]]:
    methods: Counter[str] = Counter()
    writing, checking, sizes = [], [], []
    with tempfile.TemporaryDirectory() as folder, pinned():
        proof = Path(folder, "proof")
        for file in files:
            started = perf_counter()
            result = minfsm.infer(minfsm.read_traces(file), proof=proof, time_limit=limit, jobs=1)
            written = perf_counter()
            if result.stats["proof"] is None:
                continue
            verdict = minfsm.verify(result.machine, proof, minfsm.read_traces(file))
            checked = perf_counter()
            if not verdict:
                raise SystemExit(f"{file}: {verdict.reason}")
            if max(written - started, checked - written) <= limit:
                methods[result.stats["proof"]] += 1
                writing.append(written - started)
                checking.append(checked - written)
                sizes.append(proof.stat().st_size)
    share = f"{len(sizes):,} of {len(files):,} ({len(sizes) / len(files):.1%})"
    yield f"Written and verified within {limit:g} s each", share
    yield "By clique, by cases", f"{methods['clique']:,}, {methods['cases']:,}"
    for name, times in (("Inferring and writing", writing), ("Checking", checking)):
        spread = map(format_seconds, (median(times), max(times)))
        yield f"{name}: median, slowest", ", ".join(spread)
    yield "Size: median, largest", f"{median(sizes) / 1e3:,.1f} kB, {max(sizes) / 1e3:,.0f} kB"


def hidden_machine(seed: int, kind: str = "mealy", inputs: int = 2) -> Machine:
    """A random machine that needs every one of its states."""
    draw = random.Random(seed)
    while True:
        machine = generate.random_machine(HIDDEN_STATES, inputs, 2, kind, draw.getrandbits(32))
        if merge_equivalent(machine).states == HIDDEN_STATES:
            return machine


def steps_to_learn(hidden: Machine, seed: int, record: Recorder, **options: object) -> int:
    """The inputs applied, the first traces included, until the result is equivalent to it."""
    draw = random.Random(seed)
    traces = Traces(hidden.kind)
    words = [draw.choices(hidden.inputs, k=FIRST_LENGTH) for _ in range(FIRST_TRACES)]
    while traces.steps < MOST_STEPS:
        for word in words:
            steps = zip(word, hidden.run(word), strict=True)
            traces.add_trace(hidden.state_outputs[0], steps, len(traces) + 1)
        result = minfsm.infer(traces, jobs=1, **options)
        if minfsm.diff(result.machine, hidden).equivalent:
            break
        words = record(result, draw)
    return traces.steps


def learning_rows(seeds: range) -> Iterable[Sequence[object]]:
    hidden = {seed: hidden_machine(seed) for seed in seeds}
    guided = [steps_to_learn(hidden[s], s, lambda r, _: r.suggestions, all=True) for s in seeds]
    yield "The suggested inputs", f"{mean(guided):.0f}", f"{median(guided):.0f}", max(guided), ""
    inputs = hidden[seeds[0]].inputs
    for length in WALK_LENGTHS:

        def walk(_: Result, draw: random.Random, length: int = length) -> list[list[str]]:
            return [draw.choices(inputs, k=length)]

        steps = [steps_to_learn(hidden[seed], seed, walk) for seed in seeds]
        wins = sum(ours < theirs for ours, theirs in zip(guided, steps, strict=True))
        summary = f"{mean(steps):.0f}", f"{median(steps):.0f}", max(steps)
        yield f"One random walk of {length} steps", *summary, f"{wins} of {len(seeds)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", nargs="?", type=Path)
    parser.add_argument("--quick", action="store_true", help="every 40th file, and 5 seeds")
    arguments = parser.parse_args()
    if arguments.corpus:
        files = sorted(f for f in arguments.corpus.iterdir() if f.suffix not in (".tsv", ".md"))
        print_table(["Proofs", ""], proof_rows(files[:: 40 if arguments.quick else 1], LIMIT))
    header = ["Recorded each round", "Mean steps", "Median", "Most", "Suggestions needed fewer"]
    print_table(header, learning_rows(range(5 if arguments.quick else 50)))


if __name__ == "__main__":
    main()
