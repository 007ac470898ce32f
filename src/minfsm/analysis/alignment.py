"""Putting two machines in the same terms, so that their inputs and outputs can be compared."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from minfsm.analysis.encoding import Encoding, InputEncoding, Table, are_signals, outputs_of
from minfsm.core.columns import Column, fits_columns, join_cells, split_cells
from minfsm.core.errors import InputError
from minfsm.core.kinds import KIND_NAMES, Output
from minfsm.core.machine import Machine, Transition
from minfsm.core.wording import counted, show_symbol

Columns = tuple[Column, ...]


def aligned(first: Machine, second: Machine) -> tuple[Table, Table, list[str]]:
    """The machines under one encoding, and a sentence for each decision that this took."""
    notes: list[str] = []
    if first.kind != second.kind:
        if "dfa" in (first.kind, second.kind):
            raise InputError(
                f"a {KIND_NAMES[first.kind]} cannot be compared with a {KIND_NAMES[second.kind]}: "
                "one judges words and the other gives outputs"
            )
        clocked = are_signals(first.output_columns) or are_signals(second.output_columns)
        first, second = _as_mealy(first, clocked), _as_mealy(second, clocked)
        moment = "before each input, as in hardware" if clocked else "after each input"
        notes.append(f"The Moore machine's output was taken {moment}.")

    new_input = _translation(second.input_columns, first.input_columns, "input", notes)
    new_output = _translation(second.output_columns, first.output_columns, "output", notes)
    if new_input or new_output:
        second = _translated(second, new_input or str, new_output or str)
    input_columns = _common(first.input_columns, second.input_columns)
    inputs = InputEncoding(first.inputs + second.inputs, input_columns)
    if (first.has_cubes or second.has_cubes) and not are_signals(inputs.columns):
        raise InputError("one machine's inputs are bits, and the other's are not the same bits")
    ours, theirs = set(first.inputs), set(second.inputs)
    if ours and theirs and ours.isdisjoint(theirs) and not are_signals(inputs.columns):
        raise InputError(
            f"the machines have no input in common: the first has {show_symbol(min(ours))} "
            f"where the second has {show_symbol(min(theirs))}"
        )
    output_columns = _common(first.output_columns, second.output_columns)
    outputs = Encoding(outputs_of(first) | outputs_of(second), output_columns, "out")
    return Table(first, inputs, outputs), Table(second, inputs, outputs), notes


def _common(first: Columns, second: Columns) -> Columns:
    """The columns that say most about the symbols."""
    return second if are_signals(second) and not are_signals(first) else first or second


def _as_mealy(machine: Machine, output_before_input: bool) -> Machine:
    if machine.kind == "mealy":
        return machine
    transitions = []
    for step in machine.transitions:
        output = machine.state_outputs[step.source if output_before_input else step.target]
        transitions.append(step._replace(output=None if output is None else str(output)))
    blank = (None,) * machine.states
    return replace(machine, kind="mealy", state_outputs=blank, transitions=tuple(transitions))


def _translation(
    old: Columns, new: Columns, role: str, notes: list[str]
) -> Callable[[str], str] | None:
    """From symbols of some columns to those of others: by name, or else by position."""
    if old == new or not old or not new:
        return None
    old_names, new_names = ([column.name for column in columns] for columns in (old, new))
    if sorted(old_names) == sorted(new_names) and len(set(old_names)) == len(old):
        order = [old_names.index(name) for name in new_names]
        return _by_cells(old, lambda cells: (cells[at] for at in order))
    if max(len(old), len(new)) > 1:
        notes.append(f"The {role}s have different names, and were matched by position.")
    if not (are_signals(old) and are_signals(new)):
        return None
    old_width, new_width = (sum(column.bits for column in columns) for columns in (old, new))
    if old_width != new_width:
        raise InputError(
            f"the first machine has {counted(new_width, role + ' bit')}, the second {old_width:,}"
        )

    def regroup(cells: list[str]) -> Iterable[str]:
        bits = "".join(cells)
        for column in new:
            yield bits[: column.bits]
            bits = bits[column.bits :]

    return _by_cells(old, regroup)


def _by_cells(
    columns: Columns, rearrange: Callable[[list[str]], Iterable[str]]
) -> Callable[[str], str]:
    def translate(symbol: str) -> str:
        if not fits_columns(symbol, columns):
            return symbol
        return join_cells(list(rearrange(split_cells(symbol, columns))))

    return translate


def _translated(
    machine: Machine, new_input: Callable[[str], str], new_output: Callable[[str], str]
) -> Machine:
    inputs = {symbol: new_input(symbol) for symbol in machine.inputs}
    outputs: dict[Output, str] = {
        symbol: new_output(symbol) for symbol in outputs_of(machine) if isinstance(symbol, str)
    }
    return replace(
        machine,
        state_outputs=tuple(outputs.get(output, output) for output in machine.state_outputs),
        transitions=tuple(
            Transition(source, inputs[symbol], target, outputs.get(output))
            for source, symbol, target, output in machine.transitions
        ),
    )
