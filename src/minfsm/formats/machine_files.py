"""Machine files, in and out. A format's module is imported only when a file needs it."""

import os
import re
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any, NamedTuple

from minfsm.core.errors import InputError, require
from minfsm.core.kinds import KIND_NAMES, Kind
from minfsm.core.machine import Machine
from minfsm.core.result import Result
from minfsm.core.traces import Traces
from minfsm.formats.atomic import check_writable, write_together
from minfsm.formats.text import FilePath, file_name, read_text

_FORMAT_OF_ENDING = {
    ".json": "json",
    ".learnlib.dot": "learnlib",
    ".dot": "dot",
    ".gv": "dot",
    ".svg": "svg",
    ".png": "png",
    ".html": "html",
    ".htm": "html",
    ".mmd": "mermaid",
    ".mermaid": "mermaid",
    ".csv": "csv",
    ".py": "python",
    "_tb.v": "testbench",
    ".v": "verilog",
    ".kiss2": "kiss2",
    ".kiss": "kiss2",
}


class _Codec(NamedTuple):
    """The module with `format_NAME` and `parse_NAME`, and a line that only this format has."""

    module: str
    sign: str


_READABLE = {
    "json": _Codec("machine_json", r"\A\s*\{"),
    "dot": _Codec("dot_reading", r"(?i:^[ \t]*(strict\s+)?digraph\b)"),
    "mermaid": _Codec("mermaid", r"^[ \t]*stateDiagram"),
    "python": _Codec("python_module", r"^TRANSITIONS\b"),
    "kiss2": _Codec("kiss2", r"^[ \t]*\.i[ \t]"),
    "csv": _Codec("machine_table", r'(?i:^"?state"?[,;\t])'),
}


def read_machine(path: FilePath, kind: Kind | None = None) -> Machine:
    """Load JSON, DOT, KISS2, Mermaid, a CSV table or a Python module, which is never run.

    `kind` settles a DOT file that can be read as more than one kind of machine.
    """
    file, text = file_name(path), read_text(path)
    name = _format_by_name(file.removesuffix(".gz"))
    if name not in _READABLE:
        signs = ((name, codec.sign) for name, codec in _READABLE.items())
        name = next((name for name, sign in signs if re.search(sign, text, re.MULTILINE)), None)
    if name is None:
        raise InputError(
            "this is not a machine in JSON, DOT, KISS2, Mermaid, CSV or Python; "
            "to make one from traces, run `minfsm infer TRACES -o machine.json`",
            file,
        )
    parse = _function(_READABLE[name].module, f"parse_{name}")
    machine: Machine = parse(text, file, kind) if name == "dot" else parse(text, file)
    if kind not in (None, machine.kind):
        cause = f"this is a {KIND_NAMES[machine.kind]}, and no kind is converted to another"
        raise InputError(cause, file)
    return machine


def write_machine(subject: Machine | Result, path: FilePath, traces: Traces | None = None) -> None:
    """Save in the format that the name ends with.

    Pictures and the report show more of a `Result` than of a machine. A testbench needs `traces`.
    """
    write_machines(subject, [path], traces)


def write_machines(
    subject: Machine | Result, destinations: Iterable[FilePath], traces: Traces | None = None
) -> None:
    """Save every file or, on any failure, none."""
    paths = list(destinations)
    for path in paths:
        check_destination(path, () if traces is None else traces.files)
    write_together([(path, _render(subject, os.fspath(path), traces)) for path in paths])


def check_destination(path: FilePath, sources: Iterable[FilePath] = ()) -> None:
    """Refuse, before any work, a file that cannot be written or that is one of `sources`."""
    file = os.fspath(path)
    name = _format_by_name(file)
    if name is None:
        endings = ", ".join(_FORMAT_OF_ENDING)
        raise InputError(f"the name's ending chooses the format; use one of {endings}", file)
    if name in ("svg", "png"):
        require("pygraphviz", "graphviz", "drawing a picture")
    check_writable(path, sources)


def _format_by_name(file: str) -> str | None:
    lowered = file.lower()
    return next((name for end, name in _FORMAT_OF_ENDING.items() if lowered.endswith(end)), None)


def _render(subject: Machine | Result, file: str, traces: Traces | None) -> str | bytes:
    machine = subject.machine if isinstance(subject, Result) else subject
    stem = os.path.splitext(os.path.basename(file))[0]
    name = _format_by_name(file)
    if name == "testbench" and traces is None:
        raise InputError("a testbench replays traces, so only `minfsm infer` can write one", file)
    writers: dict[str | None, tuple[Any, ...]] = {
        "json": ("machine_json", "format_json", machine),
        "dot": ("dot", "format_dot", machine),
        "learnlib": ("dot", "format_learnlib_dot", machine),
        "svg": ("picture", "draw_svg", subject),
        "png": ("picture", "draw_png", subject),
        "html": ("report", "format_report", subject, traces),
        "mermaid": ("mermaid", "format_mermaid", machine),
        "csv": ("machine_table", "format_csv", machine),
        "python": ("python_module", "format_python", machine),
        "kiss2": ("kiss2", "format_kiss2", machine),
        "verilog": ("verilog", "format_verilog", machine, stem),
        "testbench": ("testbench", "format_testbench", machine, traces, stem[: -len("_tb")]),
    }
    module, function, *arguments = writers[name]
    try:
        content: str | bytes = _function(module, function)(*arguments)
    except InputError as error:
        raise (error if error.file else InputError(str(error), file)) from None
    return content


def _function(module: str, name: str) -> Callable[..., Any]:
    function: Callable[..., Any] = getattr(import_module(f"minfsm.formats.{module}"), name)
    return function
