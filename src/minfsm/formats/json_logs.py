"""JSON Lines logs, and JSON documents in any shape that Python data may have, DFAMiner's too."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

from minfsm.core.errors import InputError
from minfsm.core.traces import Traces
from minfsm.formats.cells import MAX_NESTING, shown
from minfsm.formats.logs import read_records
from minfsm.formats.reading import ReadOptions
from minfsm.formats.shapes import read_shape
from minfsm.formats.text import lines_of

# Numbers stay as typed, as all symbols do.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)


def parse_json(text: str, file: str, options: ReadOptions) -> Traces:
    data = _decode(text, file, 1)
    if isinstance(data, dict) and ("transitions" in data or "lower_bound" in data):
        raise InputError("this is a machine, not traces", file)
    return _read_document(data, file, options)


def parse_json_lines(text: str, file: str, options: ReadOptions) -> Traces:
    values = _values(text, file)
    first = next(values, (1, []))
    if not isinstance(first[1], dict):
        return _read_document([value for _, value in chain([first], values)], file, options)
    return read_records(_objects(chain([first], values), file), file, options)


def _read_document(data: Any, file: str, options: ReadOptions) -> Traces:
    """A document's parts are told apart by their item numbers, not by lines."""
    try:
        traces = read_shape(data, options)
    except InputError as error:
        raise InputError(str(error), file) from None
    traces.files = [f"{file}:item" for _ in traces.files]
    return traces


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
        if content and not content.startswith("#"):
            yield line, _decode(content, file, line)


def _decode(text: str, file: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        cause = f"malformed JSON at column {error.colno}: {error.msg.removesuffix(' at')}"
        raise InputError(cause, file, line + error.lineno - 1) from None
    except RecursionError:
        cause = f"the JSON is nested far past the limit of {MAX_NESTING} levels"
        raise InputError(cause, file, line) from None
