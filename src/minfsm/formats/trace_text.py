"""Trace text, the papers' notation: `a/0 b/-`, `/idle a/busy` or `+ a b`, one trace a line.

StaMinA's files are the third form.
"""

import json
import re
import unicodedata
from typing import Final, final

from librt.strings import isspace
from mypy_extensions import i32, i64

from minfsm.core.alphabet import ACCEPT, REJECT, UNKNOWN
from minfsm.core.errors import InputError
from minfsm.core.kinds import Kind, Output
from minfsm.core.traces import RESET, Traces
from minfsm.formats.reading import excerpt

_NEWLINE: Final = 10
_SPACE: Final = 32
_HASH: Final = 35
_SLASH: Final = 47
_BACKSLASH: Final = 92
_DELETE: Final = 127
_LABELS: Final = {"+": ACCEPT, "-": REJECT, "?": UNKNOWN}
_CLOSING_QUOTES: Final = {'"': '"', "'": "'", "“": "”", "„": "“", "‘": "’"}
_FORMS: Final = {
    "dfa": "a labelled word",
    "mealy": "input/output steps with no initial /output",
    "moore": "steps after an initial /output",
}


def parse_trace_text(text: str, file: str, kind: Kind | None = None) -> Traces:
    """Read the text. Given that the kind is Moore or DFA, a line may omit its initial output."""
    return _Scanner(text, file).read(kind in ("moore", "dfa"))


@final
class _Scanner:
    def __init__(self, text: str, file: str) -> None:
        self.text = text
        self.file = file
        self.position: i64 = 0
        self.line: i64 = 1
        # Whether the last symbol was in quotes.
        self.quoted = False

    def read(self, initial_is_optional: bool) -> Traces:
        traces = Traces("mealy")
        first_line: i64 = 0
        while self.find_trace():
            kind = self.kind_of_line()
            if not first_line:
                first_line = self.line
                traces = Traces(kind)
                traces.begin_file(self.file)
            if kind == "dfa":
                self.read_word(traces)
            else:
                self.read_steps(traces)
            if kind != traces.kind:
                if not initial_is_optional or "dfa" in (kind, traces.kind):
                    raise self.error(
                        f"this line has {_FORMS[kind]}, but line {first_line} has "
                        f"{_FORMS[traces.kind]}; a file holds one kind of trace"
                    )
                traces.kind = "moore"
        return traces

    def peek(self) -> i32:
        """The next character; the text ends as a line does."""
        if self.position >= len(self.text):
            return _NEWLINE
        return ord(self.text[self.position])

    def find_trace(self) -> bool:
        """Move past blank lines and comments. False at the end of the text."""
        while not self.find_symbol():
            self.position = self.text.find("\n", self.position) + 1
            if not self.position:
                return False
            self.line += 1
        return True

    def find_symbol(self) -> bool:
        """Move past spaces. False at a comment or the end of the line."""
        while True:
            char = self.peek()
            if char in (_NEWLINE, _HASH):
                return False
            if not _is_space(char):
                return True
            self.position += 1

    def kind_of_line(self) -> Kind:
        if self.peek() == _SLASH:
            return "moore"
        opening = self.text[self.position : self.position + 2]
        return "dfa" if opening.rstrip().removesuffix("#") in _LABELS else "mealy"

    def read_word(self, traces: Traces) -> None:
        label: i64 = _LABELS[self.text[self.position]]
        self.position += 1
        traces.add_row(RESET, UNKNOWN, self.line)
        while self.find_symbol():
            start = self.position
            traces.add_row(traces.inputs.code(self.read_symbol()), UNKNOWN, self.line)
            self.end_step(start)
        traces.output[len(traces.output) - 1] = i32(label)

    def read_steps(self, traces: Traces) -> None:
        initial = self.read_output(traces, self.position) if self.peek() == _SLASH else UNKNOWN
        traces.add_row(RESET, initial, self.line)
        while self.find_symbol():
            start = self.position
            if self.peek() == _SLASH:
                raise self.error(f"{self.step_at(start)} has no input before its slash")
            symbol = traces.inputs.code(self.read_symbol())
            if self.peek() != _SLASH:
                raise self.error(
                    f"{self.step_at(start)} is not an input/output step. Write steps as a/0, with "
                    "no space at the slash; a word after '+ ' or '- '; and a title after #"
                )
            traces.add_row(symbol, self.read_output(traces, start), self.line)

    def read_output(self, traces: Traces, start: i64) -> i64:
        self.position += 1
        symbol = self.read_symbol()
        if not symbol and not self.quoted:
            raise self.error(f"{self.step_at(start)} has no output; write - for an unspecified one")
        self.end_step(start)
        if not self.quoted and len(symbol) == 1 and ord(symbol[0]) == ord("-"):
            return UNKNOWN
        return traces.outputs.code(symbol)

    def read_symbol(self) -> str:
        start = self.position
        char = self.peek()
        self.quoted = (char < ord("(") or char > _DELETE) and chr(char) in _CLOSING_QUOTES
        if self.quoted:
            return self.read_quoted()
        while char != _SLASH and char != _HASH and not _is_space(char):
            self.position += 1
            char = self.peek()
        return self.text[start : self.position]

    def read_quoted(self) -> str:
        """Double quotes hold a JSON string. In the others a backslash is only a backslash."""
        start = self.position
        closing: i32 = ord(_CLOSING_QUOTES[self.text[start]])
        escapes = closing == ord('"')
        self.position += 1
        while self.peek() != closing:
            if escapes and self.peek() == _BACKSLASH:
                self.position += 1
            if self.peek() == _NEWLINE:
                raise self.error(f"the quote that opens {self.step_at(start)} is never closed")
            self.position += 1
        self.position += 1
        symbol = self.text[start + 1 : self.position - 1]
        if escapes and "\\" in symbol:
            try:
                return str(json.loads(f'"{symbol}"', strict=False))
            except ValueError:
                raise self.error(
                    f"{excerpt(symbol)} has an unknown escape; double the backslash, or use "
                    "single quotes"
                ) from None
        return symbol

    def end_step(self, start: i64) -> None:
        """Refuse what would otherwise slip into a symbol, or out of the trace, unnoticed."""
        char = self.peek()
        last = ord(self.text[self.position - 1])
        if last == ord(",") or last == ord(";"):
            problem = f"ends in {chr(last)!r}; separate steps by spaces alone"
        elif _is_space(char):
            return
        elif char == _HASH:
            if "/" not in self.rest_of_line(self.position):
                return
            problem = "has a # that would hide the steps after it; put a space before a comment"
        elif char == _SLASH:
            problem = "has a slash too many"
        else:
            problem = "goes on after its closing quote"
        raise self.error(f"{self.step_at(start)} {problem}. Quotes protect a whole symbol")

    def rest_of_line(self, start: i64) -> str:
        end = self.text.find("\n", start)
        return self.text[start:end] if end >= 0 else self.text[start:]

    def step_at(self, start: i64) -> str:
        tail = re.split(r"\s", self.text[self.position : self.position + 80], maxsplit=1)[0]
        return excerpt(self.text[start : self.position] + tail)

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.file, self.line)


def _is_space(char: i32) -> bool:
    return char == _SPACE or ((char < _SPACE or char > _DELETE) and isspace(char))


def format_traces(traces: Traces) -> str:
    """Trace text that reads back as the same observations."""
    inputs = [_quote(symbol) for symbol in traces.inputs.symbols]
    # UNKNOWN is -1, which picks the last.
    outputs = [*[_quote_output(symbol) for symbol in traces.outputs.symbols], "-"]
    lines: list[str] = []
    for trace in range(len(traces)):
        first, end = i64(traces.start[trace]), traces.end(trace)
        steps = [f"/{outputs[traces.output[first]]}"] if traces.kind == "moore" else []
        for row in range(first, end):
            output = i64(traces.output[row])
            if row > first:
                symbol = inputs[traces.input[row]]
                steps.append(symbol if traces.kind == "dfa" else f"{symbol}/{outputs[output]}")
            if traces.kind == "dfa" and (output != UNKNOWN or row == end - 1):
                lines.append(" ".join([_label(traces.decode(output)), *steps]))
        if traces.kind != "dfa":
            lines.append(" ".join(steps))
    return "\n".join([*lines, ""])


def _label(verdict: Output) -> str:
    return "?" if verdict is None else "+" if verdict else "-"


def _quote_output(symbol: str) -> str:
    return '"-"' if symbol == "-" else _quote(symbol)


def _quote(symbol: str) -> str:
    # Reading composes accents, which an escape is safe from.
    if not (symbol.isprintable() and unicodedata.is_normalized("NFC", symbol)):
        return json.dumps(symbol)
    if not symbol or symbol[0] in _CLOSING_QUOTES or re.search(r"[ /#,;|]|^[$\[{]", symbol):
        return json.dumps(symbol, ensure_ascii=False)
    return symbol
