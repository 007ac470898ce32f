"""`minfsm infer`."""

import json
import time
from dataclasses import replace
from typing import Any

import click

from minfsm.api import infer
from minfsm.cli.help import GroupedCommand
from minfsm.cli.progress import live_progress
from minfsm.cli.reading import read_given_traces, reading_options
from minfsm.cli.summary import describe_result, describe_traces
from minfsm.core.errors import InputError, NoMachineError
from minfsm.core.options import COMPLETIONS, ENGINES, SETUPS, Options
from minfsm.core.result import Result
from minfsm.formats.atomic import check_writable
from minfsm.formats.machine_files import check_destination, write_machines


def _noise(value: str) -> str | float:
    return "auto" if value.lower() == "auto" else float(value)


def _parameter(setting: str) -> tuple[str, object]:
    name, _, value = setting.partition("=")
    try:
        return name, json.loads(value.lower())
    except ValueError:
        raise ValueError(f"{setting!r} is not NAME=VALUE with a number, true or false") from None


@click.command(cls=GroupedCommand, short_help="Find the smallest machine that explains the traces.")
@click.argument("files", metavar="TRACES...", nargs=-1, required=True)
@click.option("-o", "destinations", metavar="FILE", multiple=True, help="Save, by extension.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--time-limit", type=float, metavar="SECONDS", help="Default: 30.")
@click.option("--max-states", type=int, metavar="N", help="At most N states, or exit 1.")
@click.option("--noise", type=_noise, metavar="auto|RATE", help="Allow wrong outputs.")
@click.option("--holdout", type=float, metavar="SHARE", is_flag=False, flag_value=0.2,
              help="Estimate accuracy on traces set aside (0.2).")  # fmt: skip
@click.option("--complete", type=click.Choice(COMPLETIONS), help="Fill in the unobserved.")
@click.option("--all", is_flag=True, help="List every smallest machine.")
@click.option("--max-machines", type=int, metavar="N", help="The cap for --all (100).")
@click.option("--proof", metavar="FILE", help="Write why no smaller machine exists.")
@reading_options
@click.option("--engine", type=click.Choice(ENGINES), metavar="NAME", help=", ".join(ENGINES))
@click.option("--jobs", type=int, metavar="N", help="Cores to use (all).")
@click.option("--scheduler", metavar="ADDRESS", help="Use a trusted Dask cluster.")
@click.option("--seed", type=int, metavar="N", help="Default: 0.")
@click.option("--setup", type=click.Choice(SETUPS), metavar="NAME", help=", ".join(SETUPS))
@click.option("--generations", type=int, metavar="N", help="The most that evolve may run.")
@click.option("--set", "parameters", type=_parameter, metavar="NAME=VALUE", multiple=True,
              help="A setting of evolve or implicit.")  # fmt: skip
@click.option("--fitness-plot", metavar="FILE", help="Draw evolve's fitness curve.")
def command(
    files: tuple[str, ...],
    destinations: tuple[str, ...],
    as_json: bool,
    fitness_plot: str | None,
    **given: Any,
) -> None:
    """Find the smallest machine that explains TRACES, and prove it smallest.

    \b
    Examples:
      minfsm infer log.csv -o machine.json -o machine.svg
      minfsm infer log.csv --noise auto -o report.html
      minfsm infer run.vcd --clock clk --reset rst --input a --output y -o block.v
    """
    chosen = {key: given.pop(key) for key in set(given) & set(Options.__annotations__)}
    chosen = {key: value for key, value in chosen.items() if value is not None}
    chosen["parameters"] = dict(chosen["parameters"])
    options = Options(**chosen)
    for destination in destinations:
        check_destination(destination, files)
    if options.proof is not None:
        check_writable(options.proof)
    if fitness_plot:
        from minfsm.formats.fitness_plot import check_plot_destination

        if options.engine != "evolve":
            raise InputError("--fitness-plot needs --engine evolve")
        check_plot_destination(fitness_plot)
    traces = read_given_traces(files, **given)
    try:
        with live_progress() as progress:
            result = _with_all_found(infer(traces, progress=progress, **chosen))
    except NoMachineError as error:
        _plot_fitness(error.stats, fitness_plot)
        _report_no_machine(error, as_json)
        raise click.exceptions.Exit(1) from None
    _plot_fitness(result.stats, fitness_plot)
    write_machines(result, destinations, traces)
    if as_json:
        click.echo(json.dumps(result.to_dict()))
    else:
        click.echo(describe_traces(traces))
        click.echo(describe_result(result))


def _with_all_found(result: Result) -> Result:
    """Do the work that `--all` leaves for later, while progress shows and time is counted."""
    if result.alternatives is None:
        return result
    started = time.monotonic()
    _ = result.forced, result.suggestions
    return replace(result, seconds=round(result.seconds + time.monotonic() - started, 6))


def _plot_fitness(stats: dict[str, Any], destination: str | None) -> None:
    if destination:
        from minfsm.formats.fitness_plot import write_fitness_plot

        write_fitness_plot(stats, destination)


def _report_no_machine(error: NoMachineError, as_json: bool) -> None:
    click.echo(str(error), err=True)
    if as_json:
        status = "impossible" if error.proven else "not found"
        answer = {"status": status, "lower_bound": error.lower_bound, "stats": error.stats}
        click.echo(json.dumps({**answer, "machine": None}))
