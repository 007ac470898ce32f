"""`minfsm convert`."""

import click

from minfsm.analysis.completion import complete
from minfsm.cli.machine_options import machine_kind_option
from minfsm.cli.summary import headline
from minfsm.core.kinds import Kind
from minfsm.core.options import COMPLETIONS
from minfsm.formats.machine_files import check_destination, read_machine, write_machines


@click.command(short_help="Save a machine in another format.")
@click.argument("file", metavar="MACHINE")
@click.option(
    "-o", "destinations", metavar="FILE", multiple=True, required=True, help="Save, by extension."
)
@click.option("--complete", "how", type=click.Choice(COMPLETIONS), help="Fill in what is absent.")
@machine_kind_option
def command(file: str, destinations: tuple[str, ...], how: str | None, kind: Kind | None) -> None:
    """Save MACHINE in the format that each FILE's name ends with.

    \b
    Read and written:
      .json          minfsm's own; a saved --json result is read too
      .dot           Graphviz, for AALpy; NAME.learnlib.dot for LearnLib
      .mmd           Mermaid
      .csv           a transition table
      .py            a standalone Python module
      .kiss2         KISS2
    Written:
      .svg, .png     a picture
      .html          an interactive report
      .v             Verilog

    \b
    Example:
      minfsm convert model.dot -o machine.json -o report.html
    """
    for destination in destinations:
        check_destination(destination)
    machine = read_machine(file, kind)
    if how is not None:
        machine = complete(machine, how)
    write_machines(machine, destinations)
    click.echo(f"{headline(machine)}. Wrote {', '.join(destinations)}.", err=True)
