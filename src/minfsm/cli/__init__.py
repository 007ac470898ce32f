"""The `minfsm` command. Each subcommand is the `command` of the module with its name."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from minfsm.core.errors import InputError
from minfsm.core.version import VERSION

_COMMANDS = ("infer", "check", "run", "convert", "minimize", "diff", "verify", "generate", "length")


class _Commands(click.Group):
    """Imports only the subcommand that runs, and turns bad input into exit status 2."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"minfsm.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"error: {error}", err=True)
            ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="minfsm")
def main() -> None:
    """Find the smallest finite-state machine that explains a system's traces.

    \b
    Examples:
      minfsm infer log.csv -o machine.json -o machine.svg
      minfsm check machine.json more.csv
      minfsm run machine.json login read logout

    Exit status: 0 for a machine or a check that holds, 1 for a negative answer, 2 for bad input.
    """
    # A symbol that the terminal's encoding lacks must not cost the user their result.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
