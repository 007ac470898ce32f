"""The options of every command that reads a machine."""

import click

from minfsm.core.kinds import KINDS

machine_kind_option = click.option(
    "--kind",
    type=click.Choice(KINDS, case_sensitive=False),
    help="What a DOT file holds, where it could be read two ways.",
)
