"""The peers' learners, with their models read back as machines."""

import json
import shutil
import warnings
from pathlib import Path

from benchmarks.harness import Run, run_process
from minfsm import Machine, Traces
from minfsm.core.machine import Transition


def aalpy_machines(traces: Traces) -> list[Machine]:
    """What RPNI and EDSM learn from Mealy traces."""
    from aalpy.learning_algs import run_EDSM, run_RPNI

    data = [
        (tuple(symbol for symbol, _ in steps[: at + 1]), steps[at][1])
        for _, steps in traces
        for at in range(len(steps))
    ]
    with warnings.catch_warnings(action="ignore"):
        models = [learn(data, "mealy", print_info=False) for learn in (run_RPNI, run_EDSM)]
    machines = []
    for model in models:
        number = {state: index for index, state in enumerate(model.states)}
        steps = [
            Transition(number[state], symbol, number[target], state.output_fun[symbol])
            for state in model.states
            for symbol, target in state.transitions.items()
        ]
        initial = number[model.initial_state]
        machines.append(Machine.build("mealy", [None] * len(number), steps, initial))
    return machines


def write_abbadingo(words: Traces, path: Path) -> None:
    lines = [f"{len(words)} {len(words.inputs)}"]
    for initial, steps in words:
        label = steps[-1][1] if steps else initial
        lines.append(" ".join([str(int(label)), str(len(steps)), *(symbol for symbol, _ in steps)]))
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def flexfringe(
    command: list[str], path: Path, limit: float, scratch: Path
) -> tuple[Run, Machine | None]:
    """Its DFA for a file in Abbadingo's format, or None at the time limit."""
    shutil.copyfile(path, scratch / "peer.dat")
    run = run_process([*command, "peer.dat"], limit, cwd=scratch)
    if run.timed_out:
        return run, None
    if run.exit_status:
        raise SystemExit(f"FlexFringe exited with status {run.exit_status}:\n{run.stderr}")
    model = json.loads((scratch / "peer.dat.ff.final.json").read_text(encoding="utf-8"))
    number = {str(node["id"]): index for index, node in enumerate(model["nodes"])}
    steps = [
        Transition(number[edge["source"]], edge["name"], number[edge["target"]])
        for edge in model["edges"]
    ]
    labels = []
    for node in model["nodes"]:
        # Labels are numbered in the order of `types`.
        seen = [int(code) for code, n in (node["data"].get("final_counts") or {}).items() if n]
        labels.append(model["types"][seen[0]] == "1" if seen else None)
    return run, Machine.build("dfa", labels, steps, number["-1"])
