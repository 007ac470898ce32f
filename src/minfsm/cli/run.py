"""`minfsm run`."""

import json

import click

from minfsm.cli.machine_options import machine_kind_option
from minfsm.cli.summary import align
from minfsm.core.columns import Column, from_fields
from minfsm.core.kinds import Kind, Output
from minfsm.core.machine import Machine, Transition
from minfsm.core.wording import show_output, show_symbol
from minfsm.formats.findings import clip, column_legend
from minfsm.formats.machine_files import read_machine

_INPUTS_NAMED = 10


# Unknown options are let through because a symbol may start with a dash.
@click.command(
    short_help="Print a machine's outputs for some inputs.",
    context_settings={"ignore_unknown_options": True},
)
@click.argument("file", metavar="MACHINE")
@click.argument("symbols", metavar="SYMBOL...", nargs=-1)
@click.option("--steps", is_flag=True, help="Show each step with its states.")
@click.option("--json", "as_json", is_flag=True, help="Print the outputs and states as JSON.")
@machine_kind_option
def command(
    file: str, symbols: tuple[str, ...], steps: bool, as_json: bool, kind: Kind | None
) -> None:
    """Print the outputs of MACHINE for the inputs SYMBOL..., one a line.

    A DFA prints its verdict on the whole word. Where the traces never showed what happens, the
    answer is "unknown".

    \b
    Examples:
      minfsm run machine.json login read logout
      minfsm run machine.json --steps "GET /index" "POST /form"
    """
    machine = read_machine(file, kind)
    symbols = tuple(_with_commas(symbol, machine.input_columns) for symbol in symbols)
    path = _path(machine, symbols)
    outputs = machine.run(symbols)
    if as_json:
        states = [0, *(step.target for step in path), *[None] * (len(symbols) - len(path))]
        final = machine.final_output(symbols)
        click.echo(json.dumps({"outputs": outputs, "final_output": final, "states": states}))
    elif steps:
        click.echo(_table(machine, symbols, path, outputs))
    elif machine.kind == "dfa" or (machine.kind == "moore" and not symbols):
        click.echo(_line(machine.final_output(symbols)))
    elif symbols:
        click.echo("\n".join(map(_line, outputs)))
    if len(path) < len(symbols):
        click.echo(_why_lost(machine, path, symbols[len(path)]), err=True)


def _with_commas(symbol: str, columns: tuple[Column, ...]) -> str:
    """Bits of several signals may be typed in one run, as KISS2 writes them."""
    widths = [column.bits for column in columns]
    if all(widths) and len(symbol) == sum(widths) and not symbol.strip("01-"):
        return from_fields(list(symbol), columns)
    return symbol


def _path(machine: Machine, symbols: tuple[str, ...]) -> list[Transition]:
    """The transitions taken, up to the first that the machine lacks."""
    path: list[Transition] = []
    for symbol in symbols:
        step = machine.step(path[-1].target if path else 0, symbol)
        if step is None:
            break
        path.append(step)
    return path


def _line(output: Output) -> str:
    """A line holds one output, so only what would be misread there is quoted."""
    if output == "unknown":
        return '"unknown"'
    if isinstance(output, str) and output.isprintable() and output[:1] not in ("", '"'):
        return output
    return show_output(output)


def _table(
    machine: Machine, symbols: tuple[str, ...], path: list[Transition], outputs: list[Output]
) -> str:
    initial = "" if machine.kind == "mealy" else _line(machine.state_outputs[0])
    rows = [["step", "input", "state", "output"], ["0", "", "s0", initial]]
    for index, (symbol, output) in enumerate(zip(symbols, outputs, strict=True)):
        state = f"s{path[index].target}" if index < len(path) else "?"
        rows.append([str(index + 1), show_symbol(symbol), state, _line(output)])
    return "\n".join(align(rows))


def _why_lost(machine: Machine, path: list[Transition], symbol: str) -> str:
    state = path[-1].target if path else 0
    message = f"step {len(path) + 1}: s{state} has no transition on {clip(show_symbol(symbol))}."
    if symbol in machine.inputs or not machine.inputs:
        return message
    named = [clip(show_symbol(each)) for each in machine.inputs[:_INPUTS_NAMED]]
    named += ["..."] * (len(machine.inputs) > _INPUTS_NAMED)
    hint = f"The machine's inputs, one an argument: {' '.join(named)}"
    return " ".join([message, *column_legend(machine), hint])
