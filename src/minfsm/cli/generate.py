"""`minfsm generate`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from minfsm import generate
from minfsm.cli.summary import headline
from minfsm.core.errors import InputError
from minfsm.core.kinds import KINDS
from minfsm.core.machine import Machine
from minfsm.core.traces import Traces
from minfsm.core.wording import counted
from minfsm.formats.atomic import check_writable, write_atomic
from minfsm.formats.machine_files import check_destination, read_machine, write_machines
from minfsm.formats.machine_json import format_json
from minfsm.formats.trace_text import format_traces
from minfsm.generate.arguments import MOST_STEPS, check_amount

_NOT_TRACE_TEXT = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".vcd", ".dot", ".kiss2", ".gz")

_seed = click.option("--seed", default=0, metavar="N", show_default=True)
_machine_files = click.option(
    "-o", "destinations", metavar="FILE", multiple=True, help="Save, by extension, not print JSON."
)


def _kind(*kinds: str) -> Callable[[Any], Any]:
    choice = click.Choice(kinds, case_sensitive=False)
    return click.option("--kind", type=choice, default="mealy", show_default=True)


def _sampling_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("-o", "destination", metavar="FILE", help="Save the trace text."),
        click.option("--estimate", is_flag=True, help="Bound the size of the smallest machine."),
        click.option("--hidden", default=0.0, metavar="RATE", help="Share of outputs left out."),
        click.option("--noise", default=0.0, metavar="RATE", help="Share of outputs made wrong."),
        _seed,
        click.argument("file", metavar="MACHINE"),
    ):
        function = option(function)
    return function


@click.group(short_help="Make machines and traces for experiments.")
def command() -> None:
    """Make machines, and traces from any machine. The same seed gives the same result.

    \b
    Examples:
      minfsm generate random 10 --seed 1 -o target.json
      minfsm generate walks target.json --count 20 --length 30 -o traces.txt
      minfsm generate rooms 3 | minfsm generate walks - --noise 0.02
    """


@command.command()
@click.argument("states", type=int)
@click.option("--inputs", default=2, metavar="N", show_default=True)
@click.option("--outputs", default=2, metavar="N", show_default=True)
@_kind(*KINDS)
@_seed
@_machine_files
def random(destinations: tuple[str, ...], **given: Any) -> None:
    """A random machine of at most STATES states."""
    _emit_machine(generate.random_machine, destinations, given)


@command.command()
@click.argument("states", type=int)
@_seed
@_machine_files
def abbadingo(destinations: tuple[str, ...], **given: Any) -> None:
    """An Abbadingo-style DFA of about STATES states."""
    _emit_machine(generate.abbadingo_dfa, destinations, given)


def _add_world(world: Callable[..., Machine], description: str) -> None:
    @command.command(world.__name__, help=description)
    @click.argument("n", type=int)
    @_kind("mealy", "moore")
    @_machine_files
    def make(destinations: tuple[str, ...], **given: Any) -> None:
        _emit_machine(world, destinations, given)


_add_world(generate.rooms, "A robot in a ring of N rooms with lights.")
_add_world(generate.checkerboard, "A robot on an N×N board that wraps around.")
_add_world(generate.counter, "A robot that counts to N.")


@command.command()
@click.option("--count", default=20, metavar="N", show_default=True)
@click.option("--length", default=30, metavar="N", show_default=True)
@_sampling_options
def walks(**given: Any) -> None:
    """Random walks on MACHINE, with every output."""
    _emit_traces(generate.random_walks, **given)


@command.command()
@click.option("--count", default=100, metavar="N", show_default=True)
@click.option("--max-length", default=15, metavar="N", show_default=True)
@_sampling_options
def words(**given: Any) -> None:
    """Distinct random words, with MACHINE's last output."""
    _emit_traces(generate.labelled_words, **given)


def _emit_machine(
    make: Callable[..., Machine], destinations: tuple[str, ...], given: dict[str, Any]
) -> None:
    for destination in destinations:
        check_destination(destination)
    machine = make(**given)
    if destinations:
        write_machines(machine, destinations)
        click.echo(f"{headline(machine)}. Wrote {', '.join(destinations)}.", err=True)
    else:
        click.echo(format_json(machine), nl=False)


def _emit_traces(
    sample: Callable[..., Traces], file: str, destination: str | None, estimate: bool, **given: Any
) -> None:
    if destination:
        _check_trace_destination(destination, file)
    machine = read_machine(file)
    if machine.kind == "dfa" and sample is generate.random_walks:
        length = max(0, given["length"])
        symbols = given["count"] * length * (length + 1) // 2
        check_amount(symbols, MOST_STEPS, "symbols, for a DFA's walk is a word for each prefix")
    traces = sample(machine, **given)
    if destination:
        write_atomic(destination, format_traces(traces))
        size = f"{counted(len(traces), 'trace')}, {counted(traces.steps, 'step')}"
        click.echo(f"{size}. Wrote {destination}.", err=True)
    else:
        click.echo(format_traces(traces), nl=False)
    if estimate:
        from minfsm.strategy.minimizing import minimize

        clean = sample(machine, **{**given, "noise": 0}) if given["noise"] else traces
        states = counted(minimize(generate.visited_part(machine, clean)).states, "state")
        click.echo(f"The visited part of the machine minimises to {states}.", err=True)


def _check_trace_destination(destination: str, machine_file: str) -> None:
    check_writable(destination)
    if Path(destination).resolve() == Path(machine_file).resolve():
        raise InputError("this would overwrite the machine; choose another name", destination)
    if destination.lower().endswith(_NOT_TRACE_TEXT):
        raise InputError("traces are written as trace text; end the name with .txt", destination)
