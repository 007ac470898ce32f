"""minfsm beside MeMin and DFAMiner: the tables and the plot."""

from pathlib import Path
from statistics import median

from benchmarks.exact.bench import Bench
from benchmarks.exact.contenders import Outcome
from benchmarks.exact.problems import CorpusFile
from benchmarks.exact.sections import USUAL_LIMIT
from benchmarks.harness import find_peer, format_seconds, geometric_mean, print_table
from minfsm.core.wording import counted

PEERS = ("MeMin", "DFAMiner")
_HARD_SECONDS = 1

Field = dict[str, list[Outcome]]
"""Each contender's outcomes, on the same files in the same order."""


def peers(bench: Bench) -> None:
    """Whole process against whole process, one core each.

    A run that ends without a proof counts as the time limit, so where a peer timed out, the
    speed-up is understated. Speed-ups are geometric means of the peer's time over minfsm's.
    """
    options, limit = bench.options, bench.limit(USUAL_LIMIT)
    commands = {name: find_peer(name, getattr(options, name)) for name in options.peer or PEERS}
    found = {name: command for name, command in commands.items() if command}
    fields = {
        folder: _compete(bench, found, files, limit) for folder, files in bench.folders().items()
    }
    header = ["folder", "tool", f"proven in {limit:g} s", "median", "minfsm's speed-up"]
    print_table(header, [row for f, field in fields.items() for row in _rows(f, field, limit)])
    if "MeMin" in found:
        print(f"The files that take MeMin over {_HARD_SECONDS} s.\n")
        hard = {folder: _hard(field) for folder, field in fields.items()}
        if len(hard) > 1:
            tools = ["minfsm", *found]
            hard["all"] = {t: [o for field in hard.values() for o in field[t]] for t in tools}
        print_table(header, [row for f, field in hard.items() for row in _rows(f, field, limit)])
    if options.plot:
        _plot(fields, limit, options.plot)


def _compete(
    bench: Bench, commands: dict[str, list[str]], files: list[CorpusFile], limit: float
) -> Field:
    field = {"minfsm": [bench.command(file, limit, cores=1) for file in files]}
    for name, command in commands.items():
        field[name] = [bench.peer(name, command, file, limit) for file in files]
        for file, ours, theirs in zip(files, field["minfsm"], field[name], strict=True):
            if ours.contradicts(theirs.states):
                bench.disagreements.append(
                    f"{file.name}: minfsm says {ours.bounds}, and {name} {theirs.states}"
                )
    return field


def _hard(field: Field) -> Field:
    hard = [at for at, outcome in enumerate(field["MeMin"]) if outcome.seconds > _HARD_SECONDS]
    return {tool: [outcomes[at] for at in hard] for tool, outcomes in field.items()}


def _rows(folder: str, field: Field, limit: float) -> list[list[str]]:
    if not field["minfsm"]:
        return []
    seconds = {tool: [o.seconds if o.proven else limit for o in field[tool]] for tool in field}
    rows = []
    for tool, outcomes in field.items():
        speed_up = geometric_mean(seconds[tool]) / geometric_mean(seconds["minfsm"])
        proven = f"{sum(outcome.proven for outcome in outcomes)} of {len(outcomes)}"
        typical = format_seconds(median(seconds[tool]))
        rows.append([folder, tool, proven, typical, "" if tool == "minfsm" else f"{speed_up:.3g}×"])
    return rows


def _plot(fields: dict[str, Field], limit: float, destination: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(1 + 4 * len(fields), 3.6), layout="constrained")
    panels = figure.subplots(1, len(fields), sharex=True, squeeze=False)[0]
    for axes, (folder, field) in zip(panels, fields.items(), strict=True):
        files = len(field["minfsm"])
        for (tool, outcomes), style in zip(field.items(), ("-", "--", ":"), strict=False):
            times = sorted(o.seconds for o in outcomes if o.proven and o.seconds <= limit)
            solved = [0, *range(1, len(times) + 1), len(times)]
            steps = [min(times, default=limit), *times, limit]
            axes.step(steps, solved, style, where="post", label=f"{tool}: {len(times)}")
        axes.set(title=f"{folder}, {counted(files, 'file')}", xscale="log", ylim=(0, files * 1.03))
        axes.set(xlabel="seconds per file, whole process on one core", ylabel="files proven")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(alpha=0.3)
        axes.legend(loc="best")
    figure.savefig(destination, dpi=150)
