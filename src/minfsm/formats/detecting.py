"""Which trace format a file has, from its first lines."""

import os
import re
from collections.abc import Callable

from minfsm.core.errors import InputError
from minfsm.formats.delimited import DELIMITERS
from minfsm.formats.reading import LABEL_NAMES, ReadOptions

_LINES = 30
_LINE_WIDTH = 1000
_VCD = r"\s*\$(date|version|timescale|comment|scope|var)\s"
# An FST file opens with a header block of 329 bytes, or is wrapped whole in a gzip block.
_BINARY_WAVEFORMS = (b"\x00" + (329).to_bytes(8, "big"), b"\xfe\x00\x00\x00", b"GHDLwave")


def is_waveform(file: str) -> bool:
    """Whether this is a waveform on disk. A pipe can be read only once, so it is not opened."""
    if not os.path.isfile(file) or not os.access(file, os.R_OK):
        return False
    with open(file, "rb") as stream:
        head = stream.read(256)
    return head.startswith(_BINARY_WAVEFORMS) or _is_vcd(head.decode("latin-1"))


def detect_format(text: str, file: str, options: ReadOptions) -> str:
    lines = _first_lines(text)
    if not lines:
        raise InputError("there are no traces, only comments", file)
    _refuse_other_files(lines, file)
    first = lines[0]
    if _is_vcd(text[:256]):
        return "vcd"
    if first[0] in "[{" and re.match(r'\{\s*["}]|\[\s*[\[\]{"]', "\n".join(lines)):
        return "jsonl" if first[-1] in "]}" and len(lines) > 1 and lines[1][0] in "[{" else "json"
    if _is_labelled_word(first) or (_word_header(lines) and not options.input):
        return "words"
    if _opens_with_numbers(first):
        return "abbadingo"
    if all(map(_is_trace, lines)):
        return "text"
    # The file is a table, or is malformed: the closest format will give the best message.
    if any(delimiter in line for line in lines for delimiter in DELIMITERS):
        from minfsm.formats.csv_logs import has_known_header

        if has_known_header(text, options):
            return "csv"
        if _most(_is_labelled_word, lines):
            return "words"
        is_header = not _is_trace(first) and any(delimiter in first for delimiter in DELIMITERS)
        return "text" if not is_header and _most(_is_trace, lines) else "csv"
    if _most(_opens_with_numbers, lines):
        return "abbadingo"
    is_table = file.lower().removesuffix(".gz").endswith((".csv", ".tsv"))
    return "csv" if is_table and not any(map(_is_trace, lines)) else "text"


def word_layout(text: str) -> tuple[str, list[str]]:
    """A word list's separator, and the cells of its header if it has one."""
    lines = _first_lines(text)
    return max(DELIMITERS, key="".join(lines).count), _word_header(lines)


def _first_lines(text: str) -> list[str]:
    """The first lines that are neither blank nor comments, with the middle of long ones cut."""
    lines: list[str] = []
    start = 0
    while len(lines) < _LINES and start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        if end - start > 2 * _LINE_WIDTH:
            line = (text[start : start + _LINE_WIDTH] + text[end - _LINE_WIDTH : end]).strip(" \n")
        else:
            line = text[start:end].strip(" \n")
        if line.strip(DELIMITERS + " \xa0") and not line.lstrip().startswith(("#", "// ")):
            lines.append(line)
        start = end
    return lines


def _most(test: Callable[[str], bool], lines: list[str]) -> bool:
    return 2 * sum(map(test, lines)) > len(lines)


def _is_vcd(head: str) -> bool:
    return "$" in head and re.match(_VCD, head) is not None


def _word_header(lines: list[str]) -> list[str]:
    """Two names, of which one is a label's, under at most a title."""
    for line in lines[:5]:
        if _is_labelled_word(line) or _is_trace(line):
            break
        if any(name in line.lower() for name in LABEL_NAMES):
            names = re.split(r'"?\s*[,;\t|]\s*"?', line.lower().strip().strip(DELIMITERS + ' "'))
            if len(names) == 2 and (names[0] in LABEL_NAMES) != (names[1] in LABEL_NAMES):
                return names
    return []


def _is_labelled_word(line: str) -> bool:
    rest = line.partition(" #")[0].rstrip(DELIMITERS + ' "')
    if not rest.endswith(("+", "-", "?")) or rest.startswith(("+\t", "-\t", "+ ", "- ")):
        return False
    rest = rest[:-1].rstrip(' "')
    return rest != "" and rest[-1] in DELIMITERS and rest[-1] not in rest[:-1]


def _opens_with_numbers(line: str) -> bool:
    return [field.partition(":")[0].isdecimal() for field in line.split(None, 2)[:2]] == [True] * 2


def _is_trace(line: str) -> bool:
    fields = line.split(None, 1) or [""]
    if fields[0] in ("+", "-", "?"):
        return True
    if fields[0].startswith(('"', "'")):
        return re.match(r"""("(\\.|[^"\\])*"|'[^']*')/""", line.lstrip()) is not None
    return fields[0].partition('"')[0].partition("#")[0].count("/") == 1


def _refuse_other_files(lines: list[str], file: str) -> None:
    opening = lines[0].split()[:1]
    if opening in (["digraph"], [".i"], [".model"], [".start_kiss"]):
        raise InputError("this is a machine, not traces", file)
    if lines[0].startswith("```"):
        raise InputError("the file opens with a Markdown code fence; remove the fence", file, 1)
