"""Benchmark the exact engines. Exits with 1 if two answers disagree, and 3 if it paused."""

import argparse
import inspect
import math
import signal
import sys
import tempfile
from pathlib import Path

from benchmarks.exact.bench import Bench, PausedError
from benchmarks.exact.peers import PEERS, peers
from benchmarks.exact.sections import corpus, long, portfolio, random, rooms, startup, worlds

SECTIONS = {
    section.__name__: section
    for section in (corpus, startup, long, worlds, rooms, random, portfolio, peers)
}
_NEED_FILES = ("corpus", "peers")
_QUICK = {"time_limit": 1, "samples": 1, "every": 300}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.exact", description=__doc__)
    add = parser.add_argument
    add("corpus", nargs="?", type=Path, help="a folder with a minimum.tsv, or a folder of such")
    add("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS), help="sections to run")
    add("--quick", action="store_true", help="a few small runs, to see that it works")
    add("--time-limit", type=float, metavar="SECONDS", help="for each run (60; corpus: 10)")
    add("--samples", type=int, default=5, metavar="N", help="of each generated problem (5)")
    add("--first-seed", type=int, default=1, metavar="N", help="of the samples (1)")
    add("--engine", default="auto", metavar="NAME", help="minfsm's engine (auto)")
    add("--jobs", type=int, default=2, metavar="N", help="cores, unless a section says one (2)")
    add("--files", nargs="+", metavar="GLOB", help="corpus files, such as 'oliveira/randm2*'")
    add("--every", type=int, default=1, metavar="N", help="take every Nth of those files")
    add("--peer", nargs="+", choices=PEERS, help="the peers to run (both)")
    for peer in PEERS:
        add(f"--{peer.lower()}", dest=peer, metavar="COMMAND", help=f"if {peer} is not on PATH")
    add("--plot", type=Path, metavar="FILE", help="draw files proven against time, in `peers`")
    add("--results", type=Path, metavar="FILE", help="keep measurements here as JSON, and reuse")
    add("--forget", nargs="+", choices=["minfsm", *PEERS], default=[], help="measure these anew")
    add("--pause-after", type=float, default=math.inf, metavar="SECONDS",
        help="start no run after this long; the same command goes on from --results")  # fmt: skip
    if parser.parse_args().quick:
        parser.set_defaults(**_QUICK)
    options = parser.parse_args()
    if min(options.samples, options.jobs, options.every) < 1:
        parser.error("--samples, --jobs and --every must be 1 or more")
    if options.pause_after < math.inf and not options.results:
        parser.error("--pause-after needs --results")
    return options


def run_sections(bench: Bench) -> None:
    has_files = bool(bench.folders())
    if bench.options.corpus and not has_files:
        raise SystemExit(f"No minimum.tsv in {bench.options.corpus} lists a chosen file.")
    for name in bench.options.only:
        print(f"## {name}\n\n{inspect.getdoc(SECTIONS[name])}\n", flush=True)
        if has_files or name not in _NEED_FILES:
            SECTIONS[name](bench)
        else:
            print("Left out: no corpus folder was given.\n")


def main() -> int:
    # Being told to stop, like Ctrl-C, keeps the measurements so far.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(parse_options(), Path(scratch))
        status = 0
        try:
            run_sections(bench)
        except PausedError:
            print("\nPaused. Run the command again, without --forget, to go on.")
            status = 3
        finally:
            bench.save()
    for disagreement in dict.fromkeys(bench.disagreements):
        print(f"DISAGREEMENT: {disagreement}")
    return 1 if bench.disagreements else status


if __name__ == "__main__":
    sys.exit(main())
