"""Benchmark learning where no proof is in reach. An unknown prediction counts as wrong."""

import argparse
import inspect
import tempfile
from pathlib import Path

from benchmarks.harness import find_peer
from benchmarks.prediction import sections

NAMES = ("protocols", "sparse", "abbadingo", "stamina", "noisy", "wrong_rows", "scale")
_NEED_FILES = ("protocols", "abbadingo", "stamina", "wrong_rows", "scale")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.prediction", description=__doc__)
    add = parser.add_argument
    add("corpus", nargs="?", type=Path, help="holds protocols/, abbadingo/ and stamina/")
    add("--only", nargs="+", choices=NAMES, default=NAMES, help="sections to run")
    add("--samples", type=int, default=5, metavar="N", help="of each generated problem (5)")
    add("--first-seed", type=int, default=1, metavar="N", help="of the samples (1)")
    add("--rows", type=int, nargs="+", metavar="N", help="only these rows of sparse and noisy")
    add("--time-limit", type=float, metavar="SECONDS", help="in place of each section's own")
    add("--flexfringe", metavar="COMMAND", help="with its --ini option for edsm.ini")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.samples)
    peer = find_peer("flexfringe", options.flexfringe)
    with tempfile.TemporaryDirectory() as scratch:
        setup = sections.Setup(
            options.corpus, seeds, options.rows, options.time_limit, peer, Path(scratch)
        )
        for name in options.only:
            section = getattr(sections, name)
            print(f"## {name}\n\n{inspect.getdoc(section)}\n", flush=True)
            if options.corpus or name not in _NEED_FILES:
                section(setup)
            else:
                print("Left out: no corpus folder was given.\n")


if __name__ == "__main__":
    main()
