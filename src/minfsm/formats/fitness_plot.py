"""Evolution's fitness curve with its escapes, as in Figure 3 of Araújo, Mesquita and Pedroza."""

import io
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from minfsm.core.errors import InputError, require
from minfsm.formats.atomic import check_writable, write_atomic
from minfsm.formats.text import FilePath

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Each format's metadata without its date, so that equal runs give equal files.
_METADATA: dict[str, dict[str, None]] = {
    "svg": {"Date": None},
    "png": {},
    "pdf": {"CreationDate": None},
}
_MOST_SIZE_LABELS = 12


def check_plot_destination(path: FilePath) -> None:
    if _ending(path) not in _METADATA:
        raise InputError("a plot's name must end in .svg, .png or .pdf", os.fspath(path))
    require("matplotlib", "plots", "plotting the fitness")
    check_writable(path)


def write_fitness_plot(stats: Mapping[str, Any], path: FilePath) -> None:
    """Plot the `stats` of a `Result`, or of a `NoMachineError`, from `engine="evolve"`."""
    check_plot_destination(path)
    if "fitness_curve" not in stats:
        raise InputError("only a run of the evolve engine has a fitness curve")
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4), layout="constrained")
    _draw(figure.subplots(), stats)
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    content = io.BytesIO()
    with rc_context({"svg.hashsalt": "minfsm", "svg.fonttype": "none"}):
        figure.savefig(content, format=_ending(path), dpi=150, metadata=_METADATA[_ending(path)])
    write_atomic(path, content.getvalue())


def _draw(axes: "Axes", stats: Mapping[str, Any]) -> None:
    from matplotlib.ticker import MaxNLocator

    # A run stopped within its first generation has no curve yet.
    curve = stats["fitness_curve"] or [[0, stats["best_fitness"]]]
    generations, fitness = zip(*curve, [stats["generations"], curve[-1][1]], strict=True)
    axes.step(generations, fitness, "-o", where="post", markevery=[-1], label="fittest individual")
    axes.axhline(stats["max_fitness"], color="gray", linestyle="--", zorder=1, label="exact fit")
    resized = stats["chromosome_sizes"][1:]
    for marks, color, label in (
        (stats["escapes"], "tab:red", "escape"),
        ([generation for generation, _ in resized], "tab:green", "new chromosome size"),
    ):
        if marks:
            height = axes.get_xaxis_transform()
            axes.vlines(marks, 0, 1, color, ":", label=label, transform=height, zorder=1)
    for generation, size in resized if len(resized) <= _MOST_SIZE_LABELS else ():
        axes.text(generation, 0.02, f" {size}", color="tab:green", transform=height)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="generation", ylabel="fitness (weighted output hits)")
    axes.set_title(
        f"Setup {stats['setup']}: best fitness {stats['best_fitness']:,} "
        f"of {stats['max_fitness']:,}"
    )


def _ending(path: FilePath) -> str:
    return os.path.splitext(path)[1].lower().removeprefix(".")
