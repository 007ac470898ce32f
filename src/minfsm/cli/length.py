"""`minfsm length`."""

import json

import click

from minfsm.analysis.training_length import training_length
from minfsm.core.wording import counted


@click.command(short_help="Estimate how much data you need.")
@click.option("--states", type=int, required=True, metavar="N", help="A generous guess.")
@click.option("--inputs", type=int, required=True, metavar="N", help="Distinct input symbols.")
@click.option("--json", "as_json", is_flag=True, help="Print the estimate as JSON.")
def command(states: int, inputs: int, as_json: bool) -> None:
    """How much data do I need? Estimate the random steps that exercise every transition.

    \b
    Example:
      minfsm length --states 5 --inputs 6
    """
    steps = training_length(states, inputs)
    if as_json:
        click.echo(json.dumps({"states": states, "inputs": inputs, "steps": steps}))
        return
    click.echo(
        f"About {counted(steps, 'step')} for {counted(states, 'state')} and "
        f"{counted(inputs, 'input')}.\n"
        "Record three times that or more, as several traces from the initial state; "
        "states that are hard to reach need more still."
    )
