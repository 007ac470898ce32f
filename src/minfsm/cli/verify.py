"""`minfsm verify`."""

import json
from dataclasses import asdict
from typing import Any

import click

from minfsm.cli.help import GroupedCommand
from minfsm.cli.reading import read_given_traces, reading_options
from minfsm.formats.findings import printable
from minfsm.formats.machine_files import read_machine
from minfsm.verification import TIME_LIMIT, verify


@click.command(cls=GroupedCommand, short_help="Check a proof that a machine is a smallest one.")
@click.argument("file", metavar="MACHINE")
@click.argument("proof", metavar="PROOF")
@click.argument("files", metavar="TRACES...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as JSON.")
@click.option("--time-limit", default=TIME_LIMIT, metavar="SECONDS", help="Default: 60.")
@reading_options
def command(
    file: str, proof: str, files: tuple[str, ...], as_json: bool, time_limit: float, **given: Any
) -> None:
    """Check that MACHINE fits TRACES and that, by PROOF, no smaller machine does.

    Exits 0 if both hold and 1 if either does not. The check uses none of the code that searches.

    \b
    Example:
      minfsm infer log.csv -o machine.json --proof machine.proof
      minfsm verify machine.json machine.proof log.csv
    """
    machine = read_machine(file, given.pop("kind"))
    traces = read_given_traces(files, kind=machine.kind, **given)
    verdict = verify(machine, proof, traces, time_limit)
    if as_json:
        click.echo(json.dumps(asdict(verdict)))
    else:
        click.echo(f"{'Verified' if verdict else 'Rejected'}: {printable(verdict.reason)}.")
    if not verdict:
        raise click.exceptions.Exit(1)
