"""SVG and PNG, drawn by the Graphviz that comes inside pygraphviz.

Graphviz cannot be interrupted and writes to standard error, so it runs in a child process.
"""

import math
import subprocess
import sys
from typing import NamedTuple
from xml.etree import ElementTree

from minfsm.core.errors import InputError, require
from minfsm.core.machine import Machine
from minfsm.core.result import Result
from minfsm.core.wording import counted, show_output, show_symbol
from minfsm.formats.diagram import Diagram
from minfsm.formats.findings import clip

MAX_STATES = 500
MAX_TRANSITIONS = 20_000
MAX_SECONDS = 30

_SVG = "http://www.w3.org/2000/svg"
_TOOLTIP_LINES = 30
_PNG_DPI = 144
_PNG_LONGEST_SIDE = 16_000
_PNG_PIXELS = 40_000_000
_CHILD = """
import sys, pygraphviz
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
sys.stdout.buffer.write(graph.draw(format=sys.argv[1], prog="dot", args=sys.argv[2]))
"""


class Drawing(NamedTuple):
    svg: str
    legend: list[str]


def draw_svg(subject: Machine | Result) -> str:
    return _svg(_diagram(subject), captioned=True)


def draw_bare(subject: Machine | Result) -> Drawing:
    """The diagram with its legend apart, for a page that has its own text."""
    diagram = _diagram(subject)
    return Drawing(_svg(diagram, captioned=False), list(diagram.legend))


def draw_png(subject: Machine | Result) -> bytes:
    dot = _diagram(subject).dot(captioned=True)
    box = ElementTree.fromstring(_graphviz(dot, "svg")).attrib["viewBox"]
    width, height = (float(points) / 72 for points in box.split()[2:])
    dpi = min(
        _PNG_DPI, _PNG_LONGEST_SIDE / max(width, height), math.sqrt(_PNG_PIXELS / width / height)
    )
    return _graphviz(dot, "png", f"-Gdpi={dpi:.1f}")


def notebook_svg(subject: Machine | Result) -> str | None:
    """The picture, or None where there can be none, so that Jupyter falls back on the text."""
    try:
        return draw_svg(subject)
    except InputError:
        return None


def _diagram(subject: Machine | Result) -> Diagram:
    require("pygraphviz", "graphviz", "drawing a picture")
    machine = subject.machine if isinstance(subject, Result) else subject
    if machine.states > MAX_STATES or len(machine.transitions) > MAX_TRANSITIONS:
        raise InputError(
            f"{counted(machine.states, 'state')} and "
            f"{counted(len(machine.transitions), 'transition')} are too many to draw; "
            f"the limits are {MAX_STATES:,} and {MAX_TRANSITIONS:,}"
        )
    return Diagram(subject)


def _svg(diagram: Diagram, captioned: bool) -> str:
    root = ElementTree.fromstring(_graphviz(diagram.dot(captioned), "svg"))
    tooltips = _tooltips(diagram)
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{_SVG}}}")
    for group in root.iter("g"):
        if (title := group.find("title")) is not None:
            title.text = tooltips.get(group.get("id", ""))
    root.set("xmlns", _SVG)
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def _graphviz(dot: str, image_format: str, options: str = "") -> bytes:
    # -P keeps a file in the working folder from being imported as a module.
    command = [sys.executable, "-P", "-c", _CHILD, image_format, options]
    try:
        child = subprocess.run(
            command, input=dot.encode(), capture_output=True, timeout=MAX_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"Graphviz did not finish the diagram in {MAX_SECONDS} s") from None
    if child.returncode:
        cause = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"Graphviz failed to draw the diagram: {cause or child.returncode}")
    return child.stdout


def _tooltips(diagram: Diagram) -> dict[str, str]:
    """By element id, the transitions that a label may have shortened or left out."""
    machine = diagram.machine

    def listed(indices: list[int]) -> str:
        steps = [machine.transitions[index] for index in indices[:_TOOLTIP_LINES]]
        return "\n".join(
            f"s{step.source} → s{step.target}: {clip(show_symbol(step.input), 200)}"
            f" / {clip(show_output(machine.output_of(step)), 200)}"
            for step in steps
        ) + ("\n..." if len(indices) > len(steps) else "")

    tooltips = {}
    for state, row in enumerate(diagram.bundles):
        tooltips[f"s{state}"] = listed(list(machine.rows[state].values()))
        tooltips.update({f"s{state}-s{target}": listed(row[target]) for target in row})
    return tooltips
