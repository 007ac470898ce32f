"""Mermaid state diagrams, for Markdown pages. Those that minfsm wrote can be read back.

Mermaid treats a label as Markdown and HTML, so all but the plainest characters are written as
its entity codes, such as `#60;`. Parallel transitions share an arrow, since Mermaid draws only
one loop on a state.
"""

import json
import re
import sys

from minfsm.core.errors import InputError
from minfsm.core.machine import Machine
from minfsm.core.wording import show_output
from minfsm.formats.draft import Draft, signals_of
from minfsm.formats.machine_json import load_json

_EMPTY = "''"
_VERDICTS = {"accept": True, "reject": False}
# Letters, digits and harmless signs stay, and so does a lone space, _ or - between two letters.
# Mermaid takes any line with "direction LR" in it for that statement.
_UNSAFE = re.compile(
    r"[^\w ,()=?-]|(?<![^\W_])[ _-]|[ _-](?![^\W_])|(?<=\d)\)|(?i:(?<=direction) )"
)
_CODE = re.compile(r"#(\d{1,7});")
_HEADER = re.compile(r"^[ \t]*%% minfsm (\w+)(.*)", re.MULTILINE)
_SKIPPED = re.compile(r"$|%%|stateDiagram|direction \w\w$|classDef |class ")
_START = re.compile(r"\[\*\]\s*-->\s*(\w+)")
_STATE = re.compile(r"(\w+)\s*:[^/]*/(.*)")
_ARROW = re.compile(r"(\w+)\s*-->\s*(\w+)\s*:(.*)")


def format_mermaid(machine: Machine) -> str:
    header = f"%% minfsm {machine.kind}"
    if signals := signals_of(machine):
        # Mermaid looks for %%{directives} and tags even in a comment.
        header += " " + json.dumps(signals).replace("%", r"\u0025").replace("<", r"\u003c")
    lines = [header, "direction LR", "[*] --> s0"]
    for state, output in enumerate(machine.state_outputs):
        if output is not None:
            text = _escape(output) if isinstance(output, str) else show_output(output)
            lines.append(f"s{state} : s{state} / {text}")
    arrows: dict[tuple[int, int], list[str]] = {}
    for source, symbol, target, said in machine.transitions:
        label = _escape(symbol) + ("" if said is None else f" / {_escape(said)}")
        arrows.setdefault((source, target), []).append(label)
    lines += [f"s{ends[0]} --> s{ends[1]} : {'<br>'.join(each)}" for ends, each in arrows.items()]
    accepting = [
        f"s{state}" for state, output in enumerate(machine.state_outputs) if output is True
    ]
    if accepting:
        lines += ["classDef accepting stroke-width:4px", f"class {','.join(accepting)} accepting"]
    return "\n    ".join(["stateDiagram-v2", *lines]) + "\n"


def parse_mermaid(text: str, file: str) -> Machine:
    header = _HEADER.search(text)
    if header is None:
        cause = 'a Mermaid machine needs a line "%% minfsm KIND", with dfa, mealy or moore'
        raise InputError(cause, file)
    draft = Draft(file, header[1], load_json(header[2].strip() or "{}", file))
    initial = None
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if start := _START.fullmatch(line):
            if initial not in (None, start[1]):
                raise InputError("a second initial state", file, number)
            initial = start[1]
        elif arrow := _ARROW.fullmatch(line):
            for label in re.split(r"<br ?/?>", arrow[3]):
                symbol, slash, said = label.partition("/")
                output = _unescape(said, file, number) if slash else None
                draft.add(arrow[1], _unescape(symbol, file, number), arrow[2], output, number)
        elif state := _STATE.fullmatch(line):
            said = _unescape(state[2], file, number)
            draft.set_output(
                state[1], _VERDICTS.get(said, said) if draft.kind == "dfa" else said, number
            )
        elif not _SKIPPED.match(line):
            raise InputError('expected a line like "s0 --> s1 : input / output"', file, number)
    if initial is None:
        raise InputError('no initial state is marked; add a line like "[*] --> s0"', file)
    return draft.machine(initial)


def _escape(symbol: str) -> str:
    return _UNSAFE.sub(lambda match: f"#{ord(match[0])};", symbol) or _EMPTY


def _unescape(text: str, file: str, line: int) -> str:
    text = text.strip()
    if not text:
        raise InputError(f"a symbol is missing; the empty symbol is written {_EMPTY}", file, line)
    if text == _EMPTY:
        return ""
    return _CODE.sub(lambda match: chr(min(int(match[1]), sys.maxunicode)), text)
