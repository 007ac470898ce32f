"""From a large file to a proven machine: CSV and JSON Lines logs, and one long trace."""

import argparse
import json
import random
import sys
import tempfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.harness import MINFSM, format_seconds, print_table, run_process

STATES, SYMBOLS, OPEN_SESSIONS, MEAN_SESSION = 8, 3, 100, 50
LIMIT = 120
READ = (
    "import sys, time; from minfsm import read_traces; start = time.perf_counter(); "
    "read_traces(sys.argv[1]); print(time.perf_counter() - start)"
)
HEADER = "timestamp,session,request,response\n"
ROWS = {
    "csv": "{},s{},request{},response{}\n",
    "jsonl": '{{"timestamp":"{}","session":"s{}","request":"request{}","response":"response{}"}}\n',
    "txt": "request{2}/response{3} ",
}


def steps(count: int, sessions: int) -> Iterator[tuple[str, int, int, int]]:
    """Time, session, input and output of interleaved walks on one random Mealy machine."""
    draw = random.Random(0)
    table = [
        [(draw.randrange(STATES), draw.randrange(SYMBOLS)) for _ in range(SYMBOLS)]
        for _ in range(STATES)
    ]
    # The first input goes round all the states, so that every one is reached.
    for state, row in enumerate(table):
        row[0] = ((state + 1) % STATES, row[0][1])
    names, states = list(range(sessions)), [0] * sessions
    for step in range(count):
        if step % 1000 == 0:
            second = (datetime(2026, 1, 1) + timedelta(seconds=step // 1000)).isoformat()
        slot, symbol = divmod(int(draw.random() * sessions * SYMBOLS), SYMBOLS)
        states[slot], output = table[states[slot]][symbol]
        yield f"{second}.{step % 1000:03}Z", names[slot], symbol, output
        if sessions > 1 and draw.random() * MEAN_SESSION < 1:
            names[slot], states[slot] = names[slot] + sessions, 0


def measure(folder: Path, extension: str, count: int) -> list[object]:
    path = folder / f"{count}.{extension}"
    if not path.exists():
        with path.open("w") as file:
            file.write(HEADER if extension == "csv" else "")
            walks = steps(count, 1 if extension == "txt" else OPEN_SESSIONS)
            file.writelines(ROWS[extension].format(*step) for step in walks)
    reading = run_process([sys.executable, "-c", READ, path], LIMIT)
    whole = run_process([*MINFSM, "infer", path, "--json"], LIMIT)
    if reading.exit_status != 0 or whole.exit_status != 0:
        sys.exit(f"{path.name} failed: {reading.stderr or whole.stderr or 'out of time'}")
    result = json.loads(whole.stdout)
    return [
        extension,
        f"{count:,}",
        f"{path.stat().st_size / 1e6:.0f} MB",
        f"{format_seconds(float(reading.stdout))}, {reading.megabytes:.0f} MB",
        f"{format_seconds(whole.seconds)}, {whole.megabytes:.0f} MB",
        f"{result['states']}, {result['status']}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a hundredth of the steps")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep and reuse the files")
    arguments = parser.parse_args()
    million = 10_000 if arguments.quick else 1_000_000
    jobs = [("csv", million), ("csv", 10 * million), ("jsonl", million), ("txt", million)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        print_table(
            ["format", "steps", "size", "`read_traces`", "`minfsm infer`", "states"],
            (measure(folder, *job) for job in jobs),
        )


if __name__ == "__main__":
    main()
