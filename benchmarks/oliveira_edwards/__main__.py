"""Rerun chapter 4 of Oliveira and Edwards (1995): print its tables and draw its plots."""

from pathlib import Path

import click

from benchmarks.oliveira_edwards import experiments
from benchmarks.oliveira_edwards.runs import Runner

NAMES = ("states", "length", "strings", "worlds", "techniques")


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--time-limit", default=1.0, help="Processor seconds, for the paper's hour.")
@click.option("--samples", default=5, type=click.IntRange(1), help="Runs for each size or world.")
@click.option("--seed", default=0, type=click.IntRange(0), help="The first seed.")
@click.option("--plots", default="build/plots", type=Path, help="The folder to draw in.")
@click.option("--record", type=Path, help="Keep each run in this file, and skip those it holds.")
@click.option("--quick", is_flag=True, help="A few small runs of each experiment.")
def main(
    names: tuple[str, ...],
    time_limit: float,
    samples: int,
    seed: int,
    plots: Path,
    record: Path | None,
    quick: bool,
) -> None:
    samples = 1 if quick else samples
    setup = experiments.Setup(Runner(record), time_limit, samples, seed, plots, quick)
    for name in names or NAMES:
        experiment = getattr(experiments, name)
        print(experiment.__doc__, end="\n\n")
        experiment(setup)


if __name__ == "__main__":
    main()
