"""One attempt at one file, by minfsm or a peer. Writing a peer's input is not timed."""

import json
import re
import time
from pathlib import Path
from typing import NamedTuple

import minfsm
from benchmarks.harness import MINFSM, Run, pinned, run_process
from minfsm.core.alphabet import ACCEPT, UNKNOWN
from minfsm.core.growing import build_tree
from minfsm.core.tree import ROOT, PrefixTree

# minfsm stops itself at the limit, and then needs a moment to report its bounds.
_GRACE = 10


class Outcome(NamedTuple):
    seconds: float
    states: int | None = None
    """The size of the machine returned, if any."""
    lower_bound: int = 1
    megabytes: float | None = None

    @property
    def proven(self) -> bool:
        return self.states == self.lower_bound

    @property
    def bounds(self) -> str:
        if self.states is None:
            return "none"
        return str(self.states) if self.proven else f"{self.lower_bound} to {self.states}"

    def contradicts(self, minimum: int | None) -> bool:
        return minimum is not None and not self.lower_bound <= minimum <= (self.states or minimum)


def through_api(path: Path, limit: float, engine: str) -> Outcome:
    with pinned(1):
        started = time.perf_counter()
        result = minfsm.infer(minfsm.read_traces(path), time_limit=limit, engine=engine, jobs=1)
        return Outcome(time.perf_counter() - started, result.states, result.lower_bound)


def through_command(path: Path, limit: float, engine: str, cores: int) -> Outcome:
    options = ["--json", "--time-limit", limit, "--engine", engine, "--jobs", cores]
    run = run_process([*MINFSM, "infer", path, *options], limit + _GRACE, cores)
    if not finished(run, f"minfsm on {path}"):
        return Outcome(run.seconds)
    result = json.loads(run.stdout)
    return Outcome(run.seconds, result["states"], result["lower_bound"], run.megabytes)


def memin(command: list[str], path: Path, limit: float, scratch: Path) -> Outcome:
    (scratch / "sample.kiss").write_text(_kiss2(_labelled_tree(path)), encoding="ascii")
    run = run_process([*command, "sample.kiss"], limit, cwd=scratch)
    if not finished(run, f"MeMin on {path}"):
        return Outcome(limit)
    return _proven(run, r"^\.s (\d+)", (scratch / "result.kiss").read_text(encoding="ascii"))


def dfaminer(command: list[str], path: Path, limit: float, scratch: Path) -> Outcome:
    (scratch / "sample.txt").write_text(_abbadingo(_labelled_tree(path)), encoding="ascii")
    run = run_process([*command, "--file", "sample.txt", "--out", "result.dot"], limit, cwd=scratch)
    if not finished(run, f"DFAMiner on {path}"):
        return Outcome(limit)
    return _proven(run, r"^Found a DFA with size (\d+)", run.stdout)


def finished(run: Run, what: str) -> bool:
    """False at the time limit. A crash ends the benchmark, so that it never counts as slowness."""
    if run.exit_status:
        raise SystemExit(f"{what} exited with status {run.exit_status}:\n{run.stderr}")
    return not run.timed_out


def _proven(run: Run, pattern: str, report: str) -> Outcome:
    states = int(re.findall(pattern, report, re.MULTILINE)[0])
    return Outcome(run.seconds, states, states, run.megabytes)


def _labelled_tree(path: Path) -> PrefixTree:
    tree = build_tree(minfsm.read_traces(path))
    if tree.kind != "dfa":
        raise SystemExit(f"{path}: the peers are compared on labelled words only")
    return tree


def _kiss2(tree: PrefixTree) -> str:
    """A Mealy machine with the same minimum: an extra input shows the label and leads anywhere."""
    show_label = len(tree.inputs)
    width = max(1, show_label.bit_length())
    lines = [f".i {width}", ".o 1", f".r n{ROOT}"]
    for node in tree.breadth_first():
        if node != ROOT:
            lines.append(f"{tree.input[node]:0{width}b} n{tree.parent[node]} n{node} -")
        if tree.output[node] != UNKNOWN:
            lines.append(f"{show_label:0{width}b} n{node} * {int(tree.output[node] == ACCEPT)}")
    return "\n".join(lines) + "\n"


def _abbadingo(tree: PrefixTree) -> str:
    lines = []
    for node, label in enumerate(tree.output):
        if label != UNKNOWN:
            word = [tree.inputs.codes[symbol] for symbol in tree.word(node)]
            lines.append(" ".join(map(str, [int(label == ACCEPT), len(word), *word])))
    return "\n".join([f"{len(lines)} {len(tree.inputs)}", *lines]) + "\n"
