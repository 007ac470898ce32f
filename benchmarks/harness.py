"""What every benchmark needs: timed processes, peers and tables. It assumes Linux."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

__all__ = [
    "MINFSM",
    "Run",
    "find_peer",
    "format_seconds",
    "geometric_mean",
    "pinned",
    "print_table",
    "run_process",
]

# The installed command, as users start it.
MINFSM = [shutil.which("minfsm", path=Path(sys.executable).parent) or "minfsm"]

# A process's peak memory starts at its parent's, so the parent must be small.
_STOPWATCH = """
import os, select, sys, time
report, limit, *command = sys.argv[1:]
started = time.perf_counter()
child = os.posix_spawnp(command[0], command, os.environ)
if not (ended := select.select([os.pidfd_open(child)], [], [], float(limit))[0]):
    os.kill(child, 9)
_, status, usage = os.wait4(child, 0)
seconds = time.perf_counter() - started
with open(report, "w") as file:
    print(seconds, usage.ru_maxrss, os.waitstatus_to_exitcode(status), len(ended), file=file)
"""


class Run(NamedTuple):
    seconds: float
    """Wall time, or the limit if the process was stopped there."""
    megabytes: float
    """Peak resident memory of the largest single process; never under the stopwatch's 8 or so."""
    exit_status: int | None
    """None if the process was stopped at the limit."""
    stdout: str
    stderr: str

    @property
    def timed_out(self) -> bool:
        return self.exit_status is None


@contextmanager
def pinned(cores: int | None = 1) -> Iterator[None]:
    """Keep this process, and those that it starts, on this many cores. None allows all."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed, reverse=True)[:cores])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def run_process(
    command: Sequence[object], limit: float, cores: int | None = 1, cwd: str | Path | None = None
) -> Run:
    """Time a whole process from start to exit, and stop it and its children after `limit` s."""
    # Users start from compiled bytecode.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryDirectory() as folder:
        report, stdout, stderr = (Path(folder, name) for name in ("report", "stdout", "stderr"))
        with pinned(cores), stdout.open("w") as out, stderr.open("w") as err:
            stopwatch = subprocess.Popen(
                [sys.executable, "-IS", "-c", _STOPWATCH, report, *map(str, [limit, *command])],
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                cwd=cwd,
                env=environment,
                process_group=0,
            )
        try:
            stopwatch.wait()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(stopwatch.pid, signal.SIGKILL)
        output, errors = (path.read_text(errors="replace") for path in (stdout, stderr))
        if stopwatch.returncode:
            raise OSError(f"could not run {command[0]}: {errors}")
        seconds, kibibytes, status, ended = map(float, report.read_text().split())
    megabytes = kibibytes * 1024 / 1e6
    if not ended:
        return Run(limit, megabytes, None, output, errors)
    return Run(seconds, megabytes, int(status), output, errors)


def find_peer(name: str, given: str | None = None) -> list[str] | None:
    """The command that starts a peer: `given`, as typed in a shell, or else `name` on PATH.

    Says so, and returns None, if it is missing. Paths come back absolute, for use in any folder.
    """
    program, *arguments = shlex.split(given or name)
    found = shutil.which(program)
    if found is None:
        print(f"{name} is left out: {program} was not found.\n", flush=True)
        return None
    paths = [os.path.abspath(word) if os.path.isfile(word) else word for word in arguments]
    return [os.path.abspath(found), *paths]


def format_seconds(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.3g} ms"
    return f"{seconds:.3g} s" if seconds < 100 else f"{seconds:,.0f} s"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is known."""
    print(_row(header), "|" + "---|" * len(header), sep="\n", flush=True)
    for row in rows:
        print(_row(row), flush=True)
    print()


def _row(cells: Sequence[object]) -> str:
    return "| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |"
