"""JSON Lines logs, and JSON documents in any shape that Python data may have, DFAMiner's too."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, cast

from minfsm.core.errors import InputError, place
from minfsm.core.traces import Traces
from minfsm.formats.cells import shown
from minfsm.formats.log_rows import LogRows
from minfsm.formats.logs import record_rows
from minfsm.formats.reading import ReadOptions
from minfsm.formats.recasting import relocate
from minfsm.formats.shapes import read_shape
from minfsm.formats.text import lines_of

# Numbers stay as typed, as all symbols do.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)


def parse_json(text: str, file: str, options: ReadOptions) -> Traces:
    data = _decode(text, file, 1)
    if isinstance(data, dict) and ("transitions" in data or "lower_bound" in data):
        raise InputError("this is a machine, not traces", file)
    return _read_items(data, _item_lines(text), file, options)


def parse_json_lines(text: str, file: str, options: ReadOptions) -> Traces | LogRows:
    values = _values(text, file)
    first = list(islice(values, 1))
    if first and isinstance(first[0][1], dict):
        return record_rows(_objects(chain(first, values), file), file, options)
    items = [*first, *values]
    return _read_items([value for _, value in items], [line for line, _ in items], file, options)


def _read_items(data: Any, lines: list[int], file: str, options: ReadOptions) -> Traces:
    """Read the data as Python's, and name each of its items by its line."""
    try:
        traces = read_shape(data, options)
    except InputError as error:
        cause = str(error).removeprefix(f"{place('', error.line)}: ")
        line = lines[error.line - 1] if 0 < error.line <= len(lines) else 0
        raise InputError(cause, file, line) from None
    relocate(traces, file, lines)
    return traces


def _item_lines(text: str) -> list[int]:
    """The line of each item of a valid document's list, or of the lists that are its values."""
    gap = re.compile(r"[\s,:]*").match
    lines: list[int] = []
    line, counted_to = 1, 0

    def skip(position: int) -> int:
        return cast("re.Match[str]", gap(text, position)).end()

    def walk_list(position: int) -> int:
        nonlocal line, counted_to
        while text[position := skip(position)] != "]":
            line += text.count("\n", counted_to, position)
            counted_to = position
            lines.append(line)
            position = _DECODER.raw_decode(text, position)[1]
        return position + 1

    position = skip(0) + 1
    if text[position - 1] == "[":
        walk_list(position)
    elif text[position - 1] == "{":
        while text[position := skip(position)] != "}":
            key, position = _DECODER.raw_decode(text, position)
            position = skip(position)
            if text[position] == "[" and key.lower() != "alphabet":
                position = walk_list(position + 1)
            else:
                position = _DECODER.raw_decode(text, position)[1]
    return lines


def _objects(values: Iterator[tuple[int, Any]], file: str) -> Iterator[tuple[int, Any]]:
    for line, value in values:
        if not isinstance(value, dict):
            raise InputError(f"expected a JSON object, not {shown(value)}", file, line)
        yield line, value


def _values(text: str, file: str) -> Iterator[tuple[int, Any]]:
    decode = _DECODER.raw_decode
    for line, content in enumerate(lines_of(text), 1):
        try:
            value, end = decode(content)
            if end + 1 == len(content):
                yield line, value
                continue
        except (ValueError, RecursionError):
            pass
        # The quick way takes only a value that fills its line.
        content = content.strip()
        if content and not content.startswith(("#", "//")):
            yield line, _decode(content, file, line)


def _decode(text: str, file: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        cause = f"malformed JSON at column {error.colno}: {error.msg.removesuffix(' at')}"
        raise InputError(cause, file, line + error.lineno - 1) from None
    except RecursionError:
        cause = "the JSON is nested past Python's limit on recursion, about 1,000 levels"
        raise InputError(cause, file, line) from None
