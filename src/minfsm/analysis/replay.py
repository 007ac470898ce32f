"""Running a machine over the traces as they were read. It relies on no tree and no engine."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from minfsm.core.alphabet import CLASH, LABELS, UNKNOWN, Alphabet
from minfsm.core.errors import InputError
from minfsm.core.kinds import KIND_NAMES, Output
from minfsm.core.machine import Machine
from minfsm.core.result import Mismatch
from minfsm.core.traces import RESET, Traces

_LOST: Final = -1


@final
class Replay:
    def __init__(self) -> None:
        self.observations = 0
        self.mismatches = 0
        # Observations on which the machine has no path or no output.
        self.unknowns = 0
        # Traces that run off the machine's transitions.
        self.lost_traces = 0
        self.first_mismatches: list[Mismatch] = []
        self.first_unknowns: list[Mismatch] = []
        # For each transition, the steps that took it without a mismatch.
        self.support: tuple[int, ...] = ()

    @property
    def fits(self) -> bool:
        return not (self.mismatches or self.unknowns or self.lost_traces)

    @property
    def accuracy(self) -> float:
        """The share of observations reproduced. An unknown counts as wrong."""
        wrong = self.mismatches + self.unknowns
        return 1.0 - wrong / self.observations if self.observations else 1.0

    def to_dict(self) -> dict[str, object]:
        return {
            "observations": self.observations,
            "mismatches": self.mismatches,
            "unknowns": self.unknowns,
            "accuracy": self.accuracy,
            "first_mismatches": [each._asdict() for each in self.first_mismatches],
            "first_unknowns": [each._asdict() for each in self.first_unknowns],
        }


def replay(machine: Machine, traces: Traces, keep: int = 10) -> Replay:
    """Count what the machine gets wrong, and locate the first `keep` of each sort."""
    if machine.kind != traces.kind:
        raise InputError(
            f"the machine is a {KIND_NAMES[machine.kind]}, "
            f"but the traces are those of a {KIND_NAMES[traces.kind]}"
        )
    outputs = Alphabet(traces.outputs.symbols, machine.output_columns or traces.outputs.columns)
    inputs = len(traces.inputs.symbols)
    transitions = machine.transitions
    target = vec[i32]([step.target for step in transitions])
    state_output = vec[i32]([_encode(output, outputs) for output in machine.state_outputs])
    step_output = vec[i32]([_encode(step.output, outputs) for step in transitions])
    support = vec[i32]([0] * len(transitions))
    index_of: dict[int, int] = {}
    for position, step in enumerate(transitions):
        if step.input in traces.inputs.codes:
            index_of[step.source * inputs + traces.inputs.codes[step.input]] = position

    report = Replay()
    mealy = machine.kind == "mealy"
    state: i64 = 0
    start: i64 = 0
    for row in range(len(traces.input)):
        symbol = i64(traces.input[row])
        index: i64 = _LOST
        expected: i64 = UNKNOWN
        if symbol == RESET:
            state, start = 0, row
            expected = i64(state_output[0])
        elif state != _LOST:
            key = int(state * inputs + symbol)
            found = index_of.get(key)
            if found is None:
                # The input may still lie in one of the state's cubes.
                found = machine.transition_index(state, traces.inputs.symbols[symbol])
                found = index_of[key] = _LOST if found is None else found
            index = found
            if index == _LOST:
                state = _LOST
                report.lost_traces += 1
            else:
                state = i64(target[index])
                expected = i64(step_output[index] if mealy else state_output[state])
                support[index] += 1
        seen = i64(traces.output[row])
        if seen == UNKNOWN:
            continue
        report.observations += 1
        joined = seen if seen == expected else outputs.join(expected, seen)
        if joined == expected:
            continue
        if joined == CLASH:
            report.mismatches += 1
            located = report.first_mismatches
            if index != _LOST:
                support[index] -= 1
        else:
            report.unknowns += 1
            located = report.first_unknowns
        if len(located) < keep:
            file, line = traces.source(row)
            is_symbol = expected != UNKNOWN and machine.kind != "dfa"
            said = outputs.symbols[expected] if is_symbol else traces.decode(expected)
            located.append(Mismatch(file, line, row - start, traces.decode(seen), said))
    report.support = tuple([int(count) for count in support])
    return report


def _encode(output: Output, outputs: Alphabet) -> i32:
    if output is None:
        return UNKNOWN
    return i32(outputs.code(LABELS[output] if isinstance(output, bool) else output))
