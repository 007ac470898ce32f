"""Checking that a machine is a smallest one, with no trust in whatever found it.

The machine is replayed on the traces, and the proof, in the format of docs/proofs.md, must show
that nothing smaller fits them. This package uses no engine, and builds its own prefix tree.
"""

from dataclasses import dataclass
from time import monotonic

from minfsm.analysis.replay import replay
from minfsm.core.errors import InputError, place
from minfsm.core.machine import Machine
from minfsm.core.result import Result
from minfsm.core.traces import Traces
from minfsm.core.wording import counted
from minfsm.formats.text import FilePath
from minfsm.verification.arguments import Flaw, check_cases, check_clique
from minfsm.verification.closure import Closure
from minfsm.verification.proof_file import ProofFile

TIME_LIMIT = 60.0


@dataclass(frozen=True)
class Verdict:
    holds: bool
    """Whether the machine fits the traces and no smaller one does."""
    states: int
    reason: str

    def __bool__(self) -> bool:
        return self.holds


def verify(
    machine: Machine | Result, proof: FilePath, traces: object, time_limit: float = TIME_LIMIT
) -> Verdict:
    """Check the machine's fit and the proof that no smaller machine fits.

    `traces` is `Traces` or plain data. A malformed proof, or one that takes longer to check than
    the time limit, raises `InputError`.
    """
    if not time_limit > 0:
        raise InputError(f"time_limit must be more than 0 seconds, not {time_limit!r}")
    if isinstance(machine, Result):
        machine = machine.machine
    if not isinstance(traces, Traces):
        from minfsm.formats.python_data import as_traces

        traces = as_traces(traces, kind=machine.kind)
    file = ProofFile(proof, monotonic() + time_limit)
    flaw = _misfit(machine, traces) or _flaw_in_proof(file, machine, traces)
    reason = flaw or (
        f"the machine fits every observation with {counted(machine.states, 'state')}, "
        "and no smaller machine does"
    )
    return Verdict(not flaw, machine.states, reason)


def _misfit(machine: Machine, traces: Traces) -> str:
    report = replay(machine, traces, keep=1)
    if report.fits:
        return ""
    if not (located := report.first_mismatches + report.first_unknowns):
        return f"the machine has no path for {counted(report.lost_traces, 'trace')}"
    first = located[0]
    return (
        f"the machine does not reproduce {report.mismatches + report.unknowns:,} of "
        f"{counted(report.observations, 'observation')}, "
        f"as at {place(first.file, first.line)}, step {first.step:,}"
    )


def _flaw_in_proof(file: ProofFile, machine: Machine, traces: Traces) -> str:
    if file.states != machine.states:
        return (
            f"the proof is for {counted(file.states, 'state')}, "
            f"but the machine has {machine.states:,}"
        )
    closure = Closure(traces, traces.outputs.columns or machine.output_columns)
    try:
        (check_clique if file.method == "clique" else check_cases)(file, closure)
    except Flaw as flaw:
        return f"{place(file.name, flaw.line)}: {flaw}"
    return ""
