"""Writing down why no smaller machine exists: a clique where one suffices, or else a case split."""

import os
from array import array
from collections.abc import Generator, Iterable
from dataclasses import replace
from itertools import combinations

from minfsm.analysis.clique import large_clique
from minfsm.analysis.placement import states_of
from minfsm.analysis.separation import Separator, find_witnesses
from minfsm.analysis.task import Task, Work
from minfsm.core.growing import build_tree
from minfsm.core.machine import Machine
from minfsm.core.options import Options
from minfsm.core.result import Result
from minfsm.core.traces import Traces
from minfsm.core.wording import counted
from minfsm.formats.atomic import check_writable, write_atomic
from minfsm.formats.proof_text import ProofText
from minfsm.strategy.clock import Clock
from minfsm.strategy.searching import prepared_search, rule_out

MOST_BYTES = 256 << 20
# A clique this close to the minimum is worth a longer look, since it makes a readable proof.
_NEAR = 2
_CLIQUE_BUDGET = 2_000_000
_LINES_PER_PAUSE = 256


def with_proof(result: Result, traces: Traces, options: Options, clock: Clock) -> Result:
    """Write `options.proof`, or say why not. `stats["proof"]` names the method, or is None."""
    assert options.proof is not None
    path = os.fspath(options.proof)
    check_writable(path, traces.files)
    why_not = "the machine is not proven smallest"
    if result.status == "minimal":
        prover = _Prover(Task(build_tree(traces), options), result.machine)
        in_time = clock.run(prover.run(), prover.task)
        if in_time and prover.method:
            write_atomic(path, bytes(prover.text))
            return _noted(result, prover.method, f"Wrote a proof by {prover.method} to {path}.")
        if in_time:
            why_not = "it would be too large"
        else:
            why_not = "interrupted" if clock.interrupted else "the time ran out (--time-limit)"
    stale = f" {path} is from an earlier run." if os.path.isfile(path) else ""
    return _noted(result, None, f"No proof was written: {why_not}.{stale}")


def _noted(result: Result, method: str | None, note: str) -> Result:
    return replace(result, stats={**result.stats, "proof": method}, notes=(*result.notes, note))


class _Prover:
    def __init__(self, task: Task, machine: Machine) -> None:
        self.task = task
        self.states = task.lower = machine.states
        self.state_of = states_of(machine, task.tree)
        self.method = ""
        self.text = bytearray()
        task.activity = f"writing the proof for {counted(self.states, 'state')}"

    def run(self) -> Work:
        tree = self.task.tree
        witnesses, _ = yield from find_witnesses(tree, self.state_of)
        if len(witnesses) == self.states and (yield from self._try_clique(witnesses)):
            return
        search = yield from prepared_search(tree, self.states)
        clique = search.clique
        if 0 < self.states - len(clique) <= _NEAR:
            clique = list(large_clique(search.graph, _CLIQUE_BUDGET))
        if len(clique) == self.states:
            yield from self._try_clique([search.part.nodes[node] for node in clique])
            return
        splits = yield from search.refutation(self.states - 1)
        while splits is None:
            # A part of a large tree admits a smaller machine until it has grown, if it can.
            yield from rule_out(search, self.states - 1)
            splits = yield from search.refutation(self.states - 1)
            if not search.reach_further():
                break
        if splits is not None:
            lines = ProofText(tree, self.states).cases(array("i", bytes(splits)))
            yield from self._write("cases", lines)

    def _try_clique(self, nodes: list[int]) -> Generator[int, None, bool]:
        """Write the proof if the nodes differ in pairs, and say whether they do."""
        tree = self.task.tree
        separator = Separator(tree, tree.size)
        ends = array("i")
        for first, second in combinations(sorted(nodes), 2):
            if not separator.differ(first, second):
                return False
            ends.extend((separator.first_end, separator.second_end))
            yield 1
        text, rest = ProofText(tree, self.states), iter(ends)
        lines = map(text.difference, combinations(sorted(nodes), 2), zip(rest, rest, strict=True))
        yield from self._write("clique", text.begin_clique(nodes), lines)
        return True

    def _write(self, method: str, *parts: Iterable[str]) -> Work:
        for part in parts:
            for count, line in enumerate(part):
                self.text += line.encode()
                if len(self.text) > MOST_BYTES:
                    return
                if count % _LINES_PER_PAUSE == 0:
                    yield _LINES_PER_PAUSE
        self.method = method
