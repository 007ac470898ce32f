"""`minfsm check`."""

import json
from typing import Any

import click

from minfsm.analysis.replay import replay
from minfsm.cli.help import GroupedCommand
from minfsm.cli.reading import read_given_traces, reading_options
from minfsm.cli.summary import describe_replay, describe_traces
from minfsm.formats.machine_files import read_machine


@click.command(
    cls=GroupedCommand, short_help="Replay traces on a machine, and locate what differs."
)
@click.argument("file", metavar="MACHINE")
@click.argument("files", metavar="TRACES...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option(
    "--show", type=click.IntRange(0), default=10, metavar="N", help="List this many (10)."
)
@click.option("--strict", is_flag=True, help="Exit 1 for unknowns too.")
@reading_options
def command(
    file: str, files: tuple[str, ...], as_json: bool, show: int, strict: bool, **given: Any
) -> None:
    """Replay TRACES on MACHINE. Exits 1 if the machine gives a different output anywhere.

    An observation is unknown where the machine has no transition or no output for it.

    \b
    Example:
      minfsm check machine.json more.csv
    """
    machine = read_machine(file, given.pop("kind"))
    traces = read_given_traces(files, kind=machine.kind, **given)
    report = replay(machine, traces, show)
    if as_json:
        click.echo(json.dumps(report.to_dict()))
    else:
        click.echo(describe_traces(traces))
        click.echo(describe_replay(report))
    if report.mismatches or (strict and not report.fits):
        raise click.exceptions.Exit(1)
