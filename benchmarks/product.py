"""Every command, engine, reader and writer, through the command and the API, at three sizes.

A cell gives the command's whole-process time and peak memory, then the time of the API call alone.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import minfsm
from benchmarks.hardware import write_waveform
from benchmarks.harness import MINFSM, format_seconds, print_table, run_process
from benchmarks.prediction.peers import write_abbadingo
from minfsm import generate
from minfsm.core.options import ENGINES
from minfsm.formats.trace_text import format_traces

STEPS = (1_000, 100_000, 1_000_000)
STATES = (10, 1_000, 10_000)
DRAWN_STATES = (5, 30, 300)
LIMIT = 120
_WALK = 25
_TIMED = """
import time, minfsm
{prepare}
started = time.perf_counter()
{call}
print(time.perf_counter() - started)
"""
_TRACES = "traces = minfsm.read_traces('walks.txt')"
_MACHINE = "machine = minfsm.read_machine('machine.json')"
_TARGET = f"{_TRACES}; target = minfsm.read_machine('target.json')"
_TRACE_FILES = {
    "walks.txt": "trace text",
    "log.csv": "a CSV log",
    "log.jsonl": "JSON Lines",
    "walks.json": "JSON",
    "words.dat": "Abbadingo",
    "words.list": "a word list",
}
_SIGNALS = "--clock clk --reset rst --input din --output found"


class Job(NamedTuple):
    name: str
    command: str
    call: str
    prepare: str = ""


def trace_jobs() -> Iterator[Job]:
    for file, name in _TRACE_FILES.items():
        yield Job(f"read {name}", f"infer {file}", f"minfsm.read_traces('{file}')")
    keywords = "clock='clk', reset='rst', input='din', output='found'"
    yield Job("read VCD", f"infer run.vcd {_SIGNALS}", f"minfsm.read_traces('run.vcd', {keywords})")
    for engine in ENGINES:
        call = f"minfsm.infer(traces, engine='{engine}')"
        yield Job(f"engine {engine}", f"infer walks.txt --engine {engine}", call, _TRACES)
    for option, keyword in (
        ("--all", "all=True"),
        ("--holdout 0.2", "holdout=0.2"),
        ("--proof proof", "proof='proof'"),
    ):
        call = f"minfsm.infer(traces, {keyword}).to_dict()"
        yield Job(option.split()[0], f"infer walks.txt {option}", call, _TRACES)
    yield Job(
        "--noise",
        "infer noisy.txt --noise auto",
        "minfsm.infer(traces, noise='auto')",
        _TRACES.replace("walks", "noisy"),
    )
    yield Job("check", "check target.json walks.txt", "minfsm.replay(target, traces)", _TARGET)
    yield Job(
        "verify",
        "verify found.json proof walks.txt",
        "assert minfsm.verify(found, 'proof', traces)",
        f"{_TRACES}; found = minfsm.read_machine('found.json')",
    )
    yield Job(
        "generate",
        "generate walks target.json --count {walks} --length 25 -o out.txt",
        "minfsm.generate.random_walks(target, {walks}, 25)",
        _TARGET,
    )


def machine_jobs() -> Iterator[Job]:
    for extension in ("json", "dot", "mmd", "csv", "py", "kiss2", "v"):
        yield _writing(extension)
        if extension != "v":
            file = f"out.{extension}"
            call = f"minfsm.read_machine('{file}')"
            yield Job(f"read .{extension}", f"run {file} 0", call)
    yield Job("minimize", "minimize machine.json", "minfsm.minimize(machine)", _MACHINE)
    yield Job("diff", "diff machine.json out.json", "minfsm.diff(machine, machine)", _MACHINE)


def picture_jobs() -> Iterator[Job]:
    return map(_writing, ("svg", "png", "html"))


def _writing(extension: str) -> Job:
    call = f"minfsm.write_machine(machine, 'out.{extension}')"
    return Job(f"write .{extension}", f"convert machine.json -o out.{extension}", call, _MACHINE)


def write_traces(folder: Path, steps: int, seed: int) -> None:
    target = generate.random_machine(8, 3, 3, seed=seed)
    walks = generate.random_walks(target, steps // _WALK, _WALK, seed)
    noisy = generate.random_walks(target, steps // _WALK, _WALK, seed, noise=0.01)
    # About an eighth of all the words up to this length.
    longest = (steps // 3).bit_length()
    words = generate.labelled_words(
        generate.abbadingo_dfa(8, seed), steps // longest, longest, seed
    )
    rows = [(at, *step) for at, (_, trace) in enumerate(walks) for step in trace]
    names = ("session", "input", "output")
    texts = {
        "walks.txt": format_traces(walks),
        "noisy.txt": format_traces(noisy),
        "log.csv": "".join("{},{},{}\n".format(*row) for row in [names, *rows]),
        "log.jsonl": "".join(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in rows),
        "walks.json": json.dumps([trace for _, trace in walks]),
        "words.list": "".join(
            f"{''.join(symbol for symbol, _ in word)},{'-+'[word[-1][1] if word else first]}\n"
            for first, word in words
        ),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    write_abbadingo(words, folder / "words.dat")
    write_waveform(folder / "run.vcd", steps, 100)
    minfsm.write_machine(target, folder / "target.json")
    minfsm.write_machine(minfsm.infer(walks), folder / "found.json")


def write_machine(folder: Path, states: int, seed: int) -> None:
    minfsm.write_machine(generate.random_machine(states, 4, 4, seed=seed), folder / "machine.json")


def cell(job: Job, folder: Path, size: int) -> str:
    command, call = (text.format(walks=size // _WALK) for text in (job.command, job.call))
    script = _TIMED.format(prepare=job.prepare, call=call)
    runs = [
        run_process(arguments, LIMIT, cwd=folder)
        for arguments in ([*MINFSM, *command.split()], [sys.executable, "-c", script])
    ]
    for run in runs:
        if run.exit_status != 0:
            sys.exit(f"{job.name} failed: {run.stderr or 'out of time'}")
    whole, api = format_seconds(runs[0].seconds), format_seconds(float(runs[1].stdout))
    return f"{whole}, {runs[0].megabytes:.0f} MB; {api}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", metavar="TEXT", default="", help="jobs with this in their name")
    parser.add_argument("--quick", action="store_true", help="only the smallest size")
    options = parser.parse_args()
    for unit, sizes, write, jobs in (
        ("steps", STEPS, write_traces, trace_jobs),
        ("states", STATES, write_machine, machine_jobs),
        ("states", DRAWN_STATES, write_machine, picture_jobs),
    ):
        chosen = [job for job in jobs() if options.only in job.name]
        if not chosen:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            folders = {n: Path(scratch, str(n)) for n in sizes[: 1 if options.quick else None]}
            for size, folder in folders.items():
                folder.mkdir()
                write(folder, size, options.seed)
            print_table(
                ["job", *(f"{size:,} {unit}" for size in folders)],
                ([job.name, *(cell(job, f, n) for n, f in folders.items())] for job in chosen),
            )


if __name__ == "__main__":
    main()
