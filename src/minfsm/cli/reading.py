"""The options of every command that reads traces."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from minfsm.core.traces import Traces
from minfsm.formats.reading import CHOICES

Command = TypeVar("Command", bound=Callable[..., Any])


def _choice(flag: str, meaning: str) -> Callable[[Command], Command]:
    choices = click.Choice(CHOICES[flag[2:].replace("-", "_")], case_sensitive=False)
    return click.option(flag, type=choices, help=meaning)


def _names(flag: str, metavar: str, meaning: str) -> Callable[[Command], Command]:
    return click.option(flag, metavar=metavar, multiple=True, help=meaning)


def reading_options(command: Command) -> Command:
    """Add the options whose values `read_given_traces` takes as keywords."""
    options: list[Callable[[Command], Command]] = [
        _choice("--kind", "Default: as the traces suggest."),
        click.option("--format", metavar="NAME", help=", ".join(CHOICES["format"])),
        _names("--trace", "COLUMN", "Names each row's trace; or none."),
        _names("--input", "NAME", "An input column or signal; repeat for more."),
        _names("--output", "NAME", "An output column or signal; repeat for more."),
        _names("--order", "COLUMN", "The step or time column; or file."),
        _choice("--date-order", "How to read 01/02/03."),
        _choice("--moore-output", "When a step's output was seen."),
        click.option("--encoding", metavar="NAME", help="For text that is not UTF-8 or UTF-16."),
        click.option("--clock", metavar="NAME", help="A waveform's clock."),
        _choice("--edge", "The clock's active edge."),
        click.option("--reset", metavar="NAME", help="A waveform's reset."),
        _choice("--reset-level", "The level at which the reset is active."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def read_given_traces(files: Sequence[str], **given: Any) -> Traces:
    from minfsm.formats.trace_files import read_traces

    return read_traces(files, **given)
