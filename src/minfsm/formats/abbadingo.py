"""Abbadingo: a line `count alphabet`, then `label length symbols...` for each word.

FlexFringe adds `symbol/output`, which makes the words Mealy traces, and `:attributes`.
"""

import re
from typing import Final

from mypy_extensions import i32, i64

from minfsm.core.alphabet import UNKNOWN
from minfsm.core.errors import InputError
from minfsm.core.kinds import Kind
from minfsm.core.traces import RESET, Traces
from minfsm.core.wording import counted
from minfsm.formats.reading import VERDICTS, excerpt
from minfsm.formats.text import lines_of

HEADER: Final = r"([0-9]{1,12})(:\S*)?\s+[0-9]+(:\S*)?"


def parse_abbadingo(text: str, file: str, kind: Kind | None = None) -> Traces:
    """Read the text. Given that the kind is Moore, the labels are outputs, as typed."""
    traces = Traces("dfa")
    promised = 0
    header_line: i64 = 0
    attributes = False
    line: i64 = 0
    for content in lines_of(text):
        line += 1
        fields = content.split()
        if not fields or fields[0].startswith("#"):
            continue
        if not header_line:
            header = re.fullmatch(HEADER, content.partition("#")[0].strip())
            if header is None:
                cause = "an Abbadingo file opens with the number of words and the alphabet's size"
                raise InputError(f"{cause}, not {excerpt(content.strip())}", file, line)
            promised, header_line = int(header[1]), line
            attributes = (header[2] or ":0") != ":0" or (header[3] or ":0") != ":0"
            traces = Traces(_kind_of_words(text, kind))
            traces.begin_file(file)
            continue
        if attributes:
            fields = [re.sub(r"^([^:/]*):[^/]*", r"\1", field) for field in fields]
        fields = _checked_length(fields, file, line)
        if traces.kind == "mealy":
            _add_steps(traces, fields, file, line)
        else:
            _add_word(traces, fields, file, line)
    if len(traces) != promised:
        cause = f"the header promises {counted(promised, 'word')}, but the file has {len(traces):,}"
        raise InputError(cause, file, header_line)
    if traces.kind == "mealy":
        traces.notes.append("outputs from symbol/output; the words' labels are not used")
    return traces


def _kind_of_words(text: str, kind: Kind | None) -> Kind:
    if "/" in text and re.search(r"(?m)^[^\S\n]*[^\s#]+[^\S\n]+[^\s#]+[^\S\n]+[^\s#/]+/", text):
        return "mealy"
    return "moore" if kind == "moore" else "dfa"


def _checked_length(fields: list[str], file: str, line: i64) -> list[str]:
    """The fields without a comment, if the length field is right."""
    if len(fields) < 2 or not (fields[1].isdecimal() and len(fields[1]) < 12):
        cause = f"expected a label, a length and the symbols, not {excerpt(' '.join(fields))}"
        raise InputError(cause, file, line)
    length = int(fields[1])
    if length == len(fields) - 2:
        return fields
    if length < len(fields) - 2 and fields[length + 2] == "#" and length + 3 < len(fields):
        return fields[: length + 2]
    cause = f"the length field says {length}, but the word has {counted(len(fields) - 2, 'symbol')}"
    raise InputError(cause, file, line)


def _add_word(traces: Traces, fields: list[str], file: str, line: i64) -> None:
    label = fields[0]
    if traces.kind == "moore":
        output = traces.encode(None if label in ("-1", "?") else label)
    elif label.lower() in VERDICTS:
        output = traces.encode(VERDICTS[label.lower()])
    else:
        cause = f"the label {excerpt(label)} is not 1, 0 or -1; for more classes give --kind moore"
        raise InputError(cause, file, line)
    traces.add_row(RESET, UNKNOWN, line)
    for index in range(2, len(fields)):
        traces.add_row(traces.inputs.code(fields[index]), UNKNOWN, line)
    traces.output[len(traces.output) - 1] = i32(output)


def _add_steps(traces: Traces, fields: list[str], file: str, line: i64) -> None:
    traces.add_row(RESET, UNKNOWN, line)
    for index in range(2, len(fields)):
        symbol, _, output = fields[index].partition("/")
        if not symbol or not output:
            cause = f"{excerpt(fields[index])} is not symbol/output, as other steps in the file are"
            raise InputError(cause, file, line)
        code = UNKNOWN if output == "-" else traces.outputs.code(output)
        traces.add_row(traces.inputs.code(symbol), code, line)
