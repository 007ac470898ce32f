"""The paper's Figures 4.5 to 4.9, drawn from our runs."""

from collections import defaultdict
from pathlib import Path
from statistics import fmean

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from benchmarks.oliveira_edwards.runs import Outcome

Curve = dict[int, Outcome]
_TIME = "processor time (s)"
_PLAIN = StrMethodFormatter("{x:g}")


def against_states(runs: dict[str, list[tuple[int, Outcome]]], limit: float, folder: Path) -> None:
    figure, (share, times) = _figure(2)
    for index, (engine, found) in enumerate(runs.items()):
        style = {"label": engine, "marker": "os^"[index], "markersize": 4}
        # Side by side, so that equal values stay visible.
        shift = (index - 1) * 0.2
        by_size = defaultdict(list)
        for size, outcome in sorted(found, key=lambda run: run[0]):
            by_size[size + shift].append(outcome.states is not None)
        share.plot(list(by_size), [fmean(solved) for solved in by_size.values()], **style)
        solved = {(size + shift, outcome.seconds) for size, outcome in found if outcome.states}
        times.plot([x for x, _ in sorted(solved)], [y for _, y in sorted(solved)], ls="", **style)
    share.set(title=f"Figure 4.5: share solved within {limit:g} s", ylabel="share of runs")
    times.set(title="Figure 4.6: time of the successful runs", ylabel=_TIME, yscale="log")
    times.yaxis.set_major_formatter(_PLAIN)
    for axes in (share, times):
        axes.set_xlabel("states in the smallest machine")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    share.legend()
    _save(figure, folder, "states")


def against_length(curves: list[Curve], longest_short: int, folder: Path) -> None:
    figure, (*singles, both) = _figure(3)
    for index, (axes, curve) in enumerate(zip(singles, curves, strict=True)):
        name, colour = ("first string", "second string")[index], f"C{index}"
        _draw(axes, {n: run for n, run in curve.items() if n <= longest_short}, color=colour)
        _draw(both, {n: run for n, run in curve.items() if n > longest_short}, color=colour)
        axes.set_title(f"Figure 4.{7 + index}: {name}")
    both.set_title("Both strings, continued")
    both.xaxis.set_major_locator(MaxNLocator(2))
    both.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    for axes in (*singles, both):
        axes.set(xlabel="steps", ylabel=_TIME, ylim=(0, None))
    _save(figure, folder, "length")


def against_strings(curves: list[Curve], folder: Path) -> None:
    figure, (axes,) = _figure(1)
    for index, curve in enumerate(curves):
        _draw(axes, curve, color=f"C{index}")
    axes.set(title="Figure 4.9: a line for each 9-state machine", xscale="log", yscale="log")
    axes.set(xlabel="strings, of 1,000 steps together", ylabel=_TIME)
    axes.set_xticks([1, 2, 5, 10, 20, 50])
    axes.xaxis.set_major_formatter(_PLAIN)
    axes.yaxis.set_major_formatter(_PLAIN)
    _save(figure, folder, "strings")


def _draw(axes: Axes, curve: Curve, color: str) -> None:
    """A cross marks a run that was stopped at the limit."""
    axes.plot(list(curve), [run.seconds for run in curve.values()], marker=".", color=color)
    stopped = {x: run.seconds for x, run in curve.items() if not run.states}
    axes.plot(list(stopped), list(stopped.values()), "x", color=color, markersize=8)


def _figure(panels: int) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(10 if panels > 1 else 5.5, 3.5), layout="constrained")
    row = list(figure.subplots(1, panels, squeeze=False)[0])
    for axes in row:
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    return figure, row


def _save(figure: Figure, folder: Path, name: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with rc_context({"svg.hashsalt": name}):
        figure.savefig(folder / f"oliveira-edwards-{name}.svg", metadata={"Date": None})
