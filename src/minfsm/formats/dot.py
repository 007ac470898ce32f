"""Writing DOT that AALpy or LearnLib loads and Graphviz draws.

A character that one of them would take for syntax is written as a character reference, such as
`&#47;`, which Graphviz shows as the character and `dot_reading` turns back into it. The start
marker carries the kind and the signals, because AALpy skips that line whatever it holds.
"""

import json
import re

from minfsm.core.kinds import Output
from minfsm.core.machine import Machine
from minfsm.formats.draft import signals_of

_UNKNOWN_MARK = 'unknown="true" style="dashed"'

# After quotes and references come what AALpy strips or looks for in a line, then what is trimmed.
_SYNTAX = re.compile(r'"|&(?=#?\w+;)|^\{|(?<=-)>|_(?=_start0)|^ | \Z')
# Graphviz reads at most 16,384 bytes between quotes. A doubled backslash stays in one piece.
_PIECE = re.compile(r"(?:\\\\|.){1,4000}")


def format_dot(machine: Machine, learnlib: bool = False) -> str:
    lines = ["digraph machine {"]
    for state, output in enumerate(machine.state_outputs):
        lines.append(f"  s{state} [{_state_attributes(machine, state, output, learnlib)}];")
    mealy = machine.kind == "mealy"
    inputs = {symbol: _escape(symbol, slashes=mealy) for symbol in machine.inputs}
    for source, symbol, target, output in machine.transitions:
        label, mark = inputs[symbol], ""
        if mealy:
            label += (" / " if learnlib else "/") + _escape(output or "", slashes=learnlib)
            mark = f" {_UNKNOWN_MARK}" if output is None else ""
        lines.append(f"  s{source} -> s{target} [label={_quote(label)}{mark}];")
    signals = signals_of(machine)
    extra = f" signals={_quote(_escape(json.dumps(signals)))}" if signals else ""
    lines.append(f'  __start0 [label="" shape="none" minfsm="{machine.kind}"{extra}];')
    lines.append("  __start0 -> s0;")
    return "\n".join(lines) + "\n}\n"


def format_learnlib_dot(machine: Machine) -> str:
    return format_dot(machine, learnlib=True)


def _state_attributes(machine: Machine, state: int, output: Output, learnlib: bool) -> str:
    label, shape = f"s{state}", "doublecircle" if output is True else "circle"
    if machine.kind == "moore":
        text = _escape(output if isinstance(output, str) else "", slashes=learnlib)
        if learnlib:
            label += f" / {text}"
        else:
            label += f"|{text}"
            shape = "box" if any(mark in text for mark in "{}<>|") else "record"
    mark = f" {_UNKNOWN_MARK}" if output is None and machine.kind != "mealy" else ""
    return f'label={_quote(label)} shape="{shape}"{mark}'


def _escape(symbol: str, slashes: bool = False) -> str:
    text = _SYNTAX.sub(lambda match: f"&#{ord(match[0])};", symbol).replace("\\", "\\\\")
    if not text.isprintable():
        text = "".join(each if each.isprintable() else f"&#{ord(each)};" for each in text)
    return text.replace("/", "&#47;") if slashes else text


def _quote(text: str) -> str:
    return '"' + '" + "'.join(_PIECE.findall(text)) + '"'
