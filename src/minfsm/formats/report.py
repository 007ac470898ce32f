"""The HTML report: one page that works offline.

The verdict and diagram are written here. `assets/tables.js` builds the tables from the embedded
data, a page at a time, and sets users' text only as text.
"""

import base64
import hashlib
import json
from html import escape
from importlib.resources import files
from string import Template

from minfsm.core.errors import InputError, place
from minfsm.core.kinds import KIND_NAMES
from minfsm.core.machine import Machine
from minfsm.core.result import Mismatch, Result
from minfsm.core.traces import Traces
from minfsm.core.wording import counted
from minfsm.formats.findings import column_legend, findings, printable, what_was_read
from minfsm.formats.picture import Drawing, draw_bare

_MOST_SUSPECTS = 10_000
_SUSPECTS_WITH_PATHS = 1_000
_LONGEST_PATH = 200


def format_report(subject: Machine | Result, traces: Traces | None = None) -> str:
    result = subject if isinstance(subject, Result) else None
    machine = subject.machine if isinstance(subject, Result) else subject
    try:
        drawing = draw_bare(subject)
    except InputError as error:
        drawing = Drawing("", [f"No diagram: {error}."])
    sentences = [what_was_read(traces), *traces.notes] if traces is not None else []
    sentences += [*(findings(result) if result else ()), *column_legend(machine)]
    script = "\n".join(map(_asset, ("model.js", "viewer.js", "simulator.js", "tables.js")))
    verdict = result.verdict if result else counted(machine.states, "state")
    return Template(_asset("report.html")).substitute(
        title=escape(f"{KIND_NAMES[machine.kind]}: {verdict}"),
        status=result.status if result else "",
        figures="".join(
            f"<div><dt>{name}</dt><dd>{value}</dd></div>"
            for name, value in _figures(machine, result).items()
        ),
        findings="".join(f"<li>{escape(printable(sentence))}</li>" for sentence in sentences),
        diagram=drawing.svg,
        legend=escape(" ".join(drawing.legend)),
        # With no "<" in it, nothing in the data can end its element.
        data=json.dumps(_data(machine, result, traces), separators=(",", ":")).replace(
            "<", r"\u003c"
        ),
        style=_asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return files("minfsm.formats").joinpath("assets", name).read_text(encoding="utf-8")


def _figures(machine: Machine, result: Result | None) -> dict[str, str]:
    figures = {"States": f"{machine.states:,}"}
    if result is not None:
        bound = "Lower bound for an exact fit" if result.mismatches else "Proven lower bound"
        figures[bound] = f"{result.lower_bound:,}"
    figures["Transitions"] = f"{len(machine.transitions):,}"
    figures["Inputs"] = f"{len(machine.inputs):,}"
    if result is not None:
        figures["Mismatches"] = f"{result.mismatches:,}"
        if result.holdout is not None:
            figures["Held-out accuracy"] = f"{result.holdout.accuracy:.2%}"
    return figures


def _data(machine: Machine, result: Result | None, traces: Traces | None) -> dict[str, object]:
    suspects = result.suspects[:_MOST_SUSPECTS] if result else ()
    words = _words(suspects[:_SUSPECTS_WITH_PATHS], traces) if traces is not None else {}
    return {
        "kind": machine.kind,
        "outputs": machine.state_outputs,
        "inputs": machine.inputs,
        "transitions": machine.transitions,
        "cubes": machine.has_cubes,
        "support": result.support if result else (),
        "forced": result.forced if result else (),
        "suggestions": result.suggestions if result else (),
        "mismatches": result.mismatches if result else 0,
        "suspects": [
            {**each._asdict(), "place": place(each.file, each.line), "word": words.get(each[:3])}
            for each in suspects
        ],
    }


def _words(suspects: tuple[Mismatch, ...], traces: Traces) -> dict[tuple[str, int, int], list[str]]:
    """By file, line and step, the inputs that lead to each suspect that is not too far in."""
    steps: dict[int, set[int]] = {}
    for suspect in suspects:
        if suspect.step <= _LONGEST_PATH:
            steps.setdefault(suspect.line, set()).add(suspect.step)
    words = {}
    for trace in range(len(traces) if steps else 0):
        first = int(traces.start[trace])
        for step in range(min(traces.end(trace) - first, _LONGEST_PATH + 1)):
            if step in steps.get(traces.line[first + step], ()):
                words[(*traces.source(first + step), step)] = traces.word(first + step)
    return words
