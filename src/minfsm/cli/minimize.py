"""`minfsm minimize`."""

import json

import click

from minfsm.cli.machine_options import machine_kind_option
from minfsm.cli.progress import live_progress
from minfsm.cli.summary import describe_result, headline
from minfsm.core.kinds import Kind
from minfsm.core.options import Options
from minfsm.formats.machine_files import check_destination, read_machine, write_machines
from minfsm.strategy.minimizing import minimize


@click.command(short_help="Find the smallest machine that does all that a machine specifies.")
@click.argument("file", metavar="MACHINE")
@click.option("-o", "destinations", metavar="FILE", multiple=True, help="Save, by extension.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option(
    "--time-limit", type=float, default=Options.time_limit, metavar="SECONDS", help="Default: 30."
)
@machine_kind_option
def command(
    file: str, destinations: tuple[str, ...], as_json: bool, time_limit: float, kind: Kind | None
) -> None:
    """Find the smallest machine that agrees with MACHINE wherever MACHINE is specified.

    Missing transitions, unknown outputs and don't-care bits are free to be anything.

    \b
    Examples:
      minfsm minimize controller.kiss2 -o small.kiss2 -o small.v
      minfsm minimize model.dot --json
    """
    for destination in destinations:
        check_destination(destination)
    machine = read_machine(file, kind)
    with live_progress() as progress:
        result = minimize(machine, time_limit=time_limit, progress=progress)
    write_machines(result, destinations)
    if as_json:
        click.echo(json.dumps(result.to_dict()))
    else:
        click.echo(f"Read a {headline(machine)}.")
        click.echo(describe_result(result))
