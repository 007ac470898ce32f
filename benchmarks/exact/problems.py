"""The problems: corpus files with their published minima, and seeded samples of known machines."""

import csv
from collections.abc import Callable
from fnmatch import fnmatch
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from minfsm import Machine, generate
from minfsm.formats.trace_text import format_traces


class CorpusFile(NamedTuple):
    path: Path
    published: int | None

    @property
    def name(self) -> str:
        return f"{self.path.parent.name}/{self.path.name}"

    def file(self, scratch: Path) -> Path:
        return self.path


class Sample(NamedTuple):
    family: str
    target: Callable[[int], Machine]
    """The machine for a seed."""
    traces: int = 20
    steps: int = 30
    seed: int = 0

    @property
    def name(self) -> str:
        return f"{self.family}, {self.traces}×{self.steps}, seed {self.seed}"

    def file(self, scratch: Path) -> Path:
        walks = generate.random_walks(self.target(self.seed), self.traces, self.steps, self.seed)
        path = scratch / "sample.txt"
        path.write_text(format_traces(walks), encoding="utf-8")
        return path


Problem = CorpusFile | Sample


def corpus_files(folder: Path, patterns: list[str], every: int) -> list[CorpusFile]:
    """Every `every`th of the files in minimum.tsv whose `folder/name` matches a pattern."""
    with (folder / "minimum.tsv").open(encoding="utf-8", newline="") as table:
        files = [
            CorpusFile(folder / row["file"], int(row["states"]) if row["states"] else None)
            for row in csv.DictReader(table, delimiter="\t")
        ]
    return [file for file in files if any(fnmatch(file.name, p) for p in patterns)][::every]


def random_target(sizes: range, symbols: int, seed: int) -> Machine:
    """A Mealy machine whose number of reachable states is in `sizes`, each in turn by seed."""
    states = sizes[seed % len(sizes)]
    # With two inputs, about four fifths of the states that are drawn can be reached.
    drawn = states * 5 // 4 if symbols == 2 else states
    draws = (generate.random_machine(drawn, symbols, symbols, seed=s) for s in count(seed << 16))
    return next(machine for machine in draws if machine.states == states)


def _world(family: str, build: Callable[[int], Machine], n: int) -> Sample:
    return Sample(family, lambda seed: build(n))


FOUR_ROOMS = _world("4-room", generate.rooms, 4)
WORLDS = [
    *(_world(f"{n}-room", generate.rooms, n) for n in (2, 3)),
    *(_world(f"{n}×{n} board", generate.checkerboard, n) for n in (2, 3, 4)),
    *(_world(f"{n}-counter", generate.counter, n) for n in (4, 5, 6, 7, 8, 12)),
]
RANDOM = Sample("random, 24 to 26 states", partial(random_target, range(24, 27), 2))
ONE_TRACE = Sample("random, 16 states", partial(random_target, range(16, 17), 2), 1, 500)
SMALL = Sample("random, 4 states", partial(random_target, range(4, 5), 2))
LONG = Sample("random, 8 states, 3 inputs and outputs", partial(random_target, range(8, 9), 3), 1)
