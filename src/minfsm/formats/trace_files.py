"""Reading trace files of any format. Each format's module is imported only when it is met."""

import os
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from minfsm.core.errors import InputError
from minfsm.core.traces import Traces
from minfsm.formats.detecting import detect_format, is_waveform, word_layout
from minfsm.formats.reading import ReadOptions, read_options
from minfsm.formats.recasting import (
    as_kind,
    check_observations,
    check_some_output,
    joined,
    note_lookalikes,
)
from minfsm.formats.text import STANDARD_INPUT, FilePath, file_name, read_text

if TYPE_CHECKING:
    from minfsm.formats.log_rows import LogRows

_WAVEFORM_OPTIONS = ("clock", "reset", "edge", "reset_level")
_TABLE_OPTIONS = ("trace", "input", "output", "order")


def read_traces(paths: FilePath | Iterable[FilePath], **given: Any) -> Traces:
    """Read the traces in a file, or in several. The path `-` is standard input.

    The content settles the format and the kind of machine. The keywords are the command's
    reading options: `kind`, `format`, `trace`, `input`, `output`, `order`, `moore_output`,
    `date_order`, `encoding`, `clock`, `reset`, `edge` and `reset_level`.
    """
    options = read_options(given)
    files = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not files:
        raise InputError("no trace file was given")
    parts: list[Traces] = []
    logs: list[LogRows] = []
    for path in files:
        part = _read_file(path, options)
        if not isinstance(part, Traces):
            from minfsm.formats.logs import log_traces

            logs.append(part)
            part = log_traces(part, options)
        check_observations(part, file_name(path))
        parts.append(part)
    traces = joined(parts)
    if len(logs) > 1:
        from minfsm.formats.log_order import check_shared_names

        traces.notes += check_shared_names(logs, options)
    check_some_output(traces)
    note_lookalikes(traces)
    return traces


def _read_file(path: FilePath, options: ReadOptions) -> "Traces | LogRows":
    file = file_name(path)
    if path != STANDARD_INPUT and options.format in (None, "vcd", "fst") and is_waveform(file):
        from minfsm.formats.waveform import read_waveform

        _refuse_options(("trace", "order"), "tables", options, file)
        return read_waveform(file, options)
    text = _tidied(read_text(path, options.encoding))
    format_name = options.format or detect_format(text, file, options)
    if format_name in ("vcd", "fst"):
        return _read_waveform_text(text, file, options)
    _refuse_options(_WAVEFORM_OPTIONS, "waveforms", options, file)
    if format_name == "csv":
        from minfsm.formats.csv_logs import parse_csv

        return parse_csv(text, file, options)
    if format_name in ("json", "jsonl"):
        from minfsm.formats.json_logs import parse_json, parse_json_lines

        return (parse_json if format_name == "json" else parse_json_lines)(text, file, options)
    return _parse_lines(format_name, text, file, options)


def _parse_lines(format_name: str, text: str, file: str, options: ReadOptions) -> Traces:
    """Read one of the formats that have a trace a line."""
    _refuse_options(_TABLE_OPTIONS, "tables and waveforms", options, file)
    if format_name == "words":
        from minfsm.formats.word_lists import parse_word_list

        traces = parse_word_list(text, *word_layout(text), file)
    elif format_name == "abbadingo":
        from minfsm.formats.abbadingo import parse_abbadingo

        traces = parse_abbadingo(text, file, options.kind)
    else:
        from minfsm.formats.trace_text import parse_trace_text

        traces = parse_trace_text(text, file, options.kind)
    return as_kind(traces, options)


def _tidied(text: str) -> str:
    """The text with one spelling for each accent, and without the marks of files joined to it."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.replace("\n\ufeff", "\n"))


def _refuse_options(names: tuple[str, ...], use: str, options: ReadOptions, file: str) -> None:
    for name in names:
        if getattr(options, name) is not None:
            raise InputError(f"--{name.replace('_', '-')} is for {use}, not for this file", file)


def _read_waveform_text(text: str, file: str, options: ReadOptions) -> Traces:
    """Read a VCD that was piped, compressed or in UTF-16: its parser takes only a plain file."""
    import tempfile

    from minfsm.formats.waveform import read_waveform

    with tempfile.TemporaryDirectory() as folder:
        copy = os.path.join(folder, "waveform.vcd")
        with open(copy, "w", encoding="utf-8") as stream:
            stream.write(text)
        try:
            traces = read_waveform(copy, options)
        except InputError as error:
            error.args, error.file = (str(error).replace(copy, file),), file
            raise
    traces.files = [name.replace(copy, file) for name in traces.files]
    return traces
