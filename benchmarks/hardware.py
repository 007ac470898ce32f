"""Minimising KISS2 tables beside MeMin, and inferring from a long waveform."""

import argparse
import csv
import json
import random
import re
import resource
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.harness import (
    MINFSM,
    Run,
    find_peer,
    format_seconds,
    print_table,
    run_process,
)

LIMIT = 10
# States, copies of each and input bits of the generated tables.
SHAPES = [(20, 10, 6), (50, 40, 6), (20, 10, 20)]
# The sequence detector of examples/hardware, as (next state, output) for each state and input.
DETECTOR = [[(0, 0), (1, 0)], [(2, 0), (1, 0)], [(0, 0), (3, 0)], [(2, 0), (1, 1)]]


def run_minfsm(table: Path) -> tuple[Run, int | None]:
    run = run_process([*MINFSM, "minimize", table, "--json", "--time-limit", LIMIT], 2 * LIMIT)
    result = json.loads(run.stdout or "{}")
    return run, result["states"] if result.get("status") == "minimal" else None


def run_memin(memin: list[str], table: Path) -> tuple[Run, int | None]:
    with tempfile.TemporaryDirectory() as folder:
        run = run_process([*memin, shutil.copy(table, folder)], LIMIT, cwd=folder)
        if run.exit_status != 0:
            return run, None
        return run, int(re.search(r"\.s (\d+)", Path(folder, "result.kiss").read_text())[1])


def compare(tables: dict[Path, int | None], memin: list[str] | None, each: bool) -> None:
    """`tables` has each file's published minimum, where there is one."""
    results = {"minfsm": [run_minfsm(table) for table in tables]}
    if memin:
        results["MeMin"] = [run_memin(memin, table) for table in tables]
    if each:
        rows = (
            [
                table.stem,
                known or "",
                *(f"{n} in {format_seconds(run.seconds)}" for run, n in outcomes),
            ]
            for (table, known), *outcomes in zip(tables.items(), *results.values(), strict=True)
        )
        print_table(["machine", "published", *results], rows)
    rows = []
    for tool, outcomes in results.items():
        times = [run.seconds for run, _ in outcomes]
        proven = sum(states is not None for _, states in outcomes)
        figures = map(format_seconds, (median(times), max(times), sum(times)))
        rows.append([tool, f"{proven} of {len(tables)}", *figures])
    print_table(["tool", "proven", "median", "slowest", "all"], rows)
    for (table, known), *outcomes in zip(tables.items(), *results.values(), strict=True):
        counts = {known, *(states for _, states in outcomes)} - {None}
        if len(counts) > 1:
            raise SystemExit(f"{table.name}: the counts differ: {sorted(counts)}")


def mcnc_tables(corpus: Path) -> dict[Path, int | None]:
    with (corpus / "kiss2" / "minimum.tsv").open() as listing:
        rows = csv.DictReader(listing, delimiter="\t")
        return {corpus / "kiss2" / row["file"]: int(row["states"] or 0) or None for row in rows}


def unfolded_table(states: int, copies: int, bits: int, seed: int) -> Iterator[str]:
    """A random machine with each state copied, and parts of each copy left unspecified.

    Each state looks at three of the input bits. A row is dropped, and an output bit hidden,
    with probability 0.3.
    """
    rng = random.Random(seed)
    yield f".i {bits}\n.o 2\n.r s0_0"
    for state in range(states):
        tested = rng.sample(range(bits), 3)
        for values in range(8):
            cube = ["-"] * bits
            for position, value in zip(tested, f"{values:03b}", strict=True):
                cube[position] = value
            target, output = rng.randrange(states), rng.choices("01", k=2)
            for copy in range(copies):
                shown = "".join("-" if rng.random() < 0.3 else bit for bit in output)
                if rng.random() >= 0.3:
                    following = f"s{target}_{rng.randrange(copies)}"
                    yield f"{''.join(cube)} s{state}_{copy} {following} {shown}"


def write_waveform(path: Path, cycles: int, cycles_per_reset: int) -> None:
    rng, state = random.Random(0), 0
    with path.open("w") as file:
        file.write("$timescale 1 ns $end\n$scope module top $end\n")
        file.writelines(f"$var wire 1 {n[0]} {n} $end\n" for n in ("clk", "rst", "din", "found"))
        file.write("$upscope $end\n$enddefinitions $end\n")
        for cycle in range(cycles):
            reset, given = int(cycle % cycles_per_reset == 0), rng.getrandbits(1)
            following, output = DETECTOR[state][given]
            file.write(f"#{10 * cycle}\n0c\n{reset}r\n{given}d\n{output}f\n#{10 * cycle + 5}\n1c\n")
            state = 0 if reset else following


def waveform_rows(folder: Path, cycles: int) -> Iterator[list[object]]:
    signals = ["--clock", "clk", "--reset", "rst", "--input", "din", "--output", "found"]
    for cycles_per_reset in (cycles, 100):
        write_waveform(folder / "run.vcd", cycles, cycles_per_reset)
        command = [*MINFSM, "infer", folder / "run.vcd", *signals, "--json", "-o", folder / "out.v"]
        run = run_process(command, 60, cores=None)
        result = json.loads(run.stdout)
        answer = f"{result['states']} states, {result['status']}"
        resets = f"{cycles // cycles_per_reset:,}"
        yield [
            f"{cycles:,}",
            resets,
            answer,
            format_seconds(run.seconds),
            f"{run.megabytes:.0f} MB",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, help="a folder with kiss2/minimum.tsv")
    parser.add_argument("--memin", help="the command that starts MeMin")
    parser.add_argument("--quick", action="store_true", help="fewer and smaller inputs")
    parser.add_argument("--each", action="store_true", help="a row for each table")
    arguments = parser.parse_args()
    memin = find_peer("MeMin", arguments.memin)
    # MeMin recurses deeply on large tables, and would overflow the usual stack.
    resource.setrlimit(resource.RLIMIT_STACK, [resource.getrlimit(resource.RLIMIT_STACK)[1]] * 2)
    if arguments.corpus:
        print("MCNC tables\n")
        tables = list(mcnc_tables(arguments.corpus).items())
        compare(dict(tables[:: 10 if arguments.quick else 1]), memin, arguments.each)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for states, copies, bits in [(10, 5, 6)] if arguments.quick else SHAPES:
            print(f"{states} states, {copies} copies of each, {bits} input bits\n")
            paths = [folder / f"seed{seed}.kiss2" for seed in range(3)]
            for seed, path in enumerate(paths):
                path.write_text("\n".join([*unfolded_table(states, copies, bits, seed), ""]))
            compare(dict.fromkeys(paths), memin, arguments.each)
        rows = waveform_rows(folder, 10_000 if arguments.quick else 1_000_000)
        print_table(["cycles", "resets", "answer", "time", "memory"], rows)


if __name__ == "__main__":
    main()
