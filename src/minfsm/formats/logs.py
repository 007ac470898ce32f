"""Logs, a row a step: from the rows of any table to traces."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from minfsm.core.errors import InputError
from minfsm.core.traces import Traces
from minfsm.formats.cells import cell_text, flattened
from minfsm.formats.log_columns import ONE_TRACE, SAMPLE_ROWS, choose_layout
from minfsm.formats.log_rows import LogRows, label_whole_words
from minfsm.formats.reading import ReadOptions
from minfsm.formats.recasting import as_kind

_MAX_KEYS = 1000


def log_traces(rows: LogRows, options: ReadOptions) -> Traces:
    layout = rows.layout
    if not len(rows.line):
        raise InputError("there are no rows under the header", rows.file)
    rows.group()
    if not options.trace and layout.trace and len(rows.trace.alphabet) == len(rows.line) > 1:
        name = layout.names(layout.trace)
        if name.lower() == "id":
            raise InputError(
                f"{name} differs in every row, so it may number the rows, not the traces. Give "
                f"--trace COLUMN, or --trace {ONE_TRACE} if the rows are all one trace",
                rows.file,
            )
    if layout.order:
        from minfsm.formats.log_order import put_in_order

        put_in_order(rows, options)
    if not len(rows.output.alphabet):
        cause = f"the log has no outputs: every {layout.names(layout.output)} cell is empty"
        raise InputError(f"{cause}. Give --output NAME if another column has them", rows.file)
    kind = options.kind or ("moore" if options.moore_output else "dfa" if layout.labels else None)
    traces = rows.to_traces(options.moore_output == "before", kind in ("moore", "dfa"))
    traces.notes.append(layout.describe())
    try:
        traces = as_kind(traces, ReadOptions(kind=kind))
    except InputError as error:
        if layout.labels and not options.kind:
            error.args = (f"{error}. If the log has outputs, give --output NAME",)
        raise
    if layout.labels and kind == "dfa":
        whole = label_whole_words(traces)
        traces.notes.append(f"a label is for the {'whole trace' if whole else 'trace so far'}")
    return traces


def record_rows(
    records: Iterable[tuple[int, Mapping[Any, Any]]], file: str, options: ReadOptions
) -> LogRows:
    """A log whose rows are dicts, each with its line. A nested key is named `outer.inner`."""
    records = iter(records)
    first = list(islice(records, SAMPLE_ROWS))
    flat = [flattened(record) for _, record in first]
    # Keys that are themselves data may be countless.
    header = [name for name, _ in Counter(chain.from_iterable(flat)).most_common(_MAX_KEYS)]
    sample = [[str(record.get(name, "")) for name in header] for record in flat]
    layout = choose_layout(header, sample, options, file, 0)
    rows = LogRows(layout, file, False)
    used = [(column, header[column]) for column in layout.used()]
    row = [""] * len(header)
    for line, record in chain(first, records):
        for column, name in used:
            value = record.get(name)
            if type(value) is not str:
                if value is None and name not in record:
                    value = flattened(record).get(name)
                value = cell_text(value, file, line)
            row[column] = value
        rows.add(row, line)
    return rows


def read_columns(
    header: list[str], column: Callable[[int, int | None], Sequence[Any]], options: ReadOptions
) -> Traces:
    """Read a log from `column(position, limit)`, which gives the first values of a column."""
    heads = [column(at, SAMPLE_ROWS) for at in range(len(header))]
    sample = [
        ["" if value is None else str(value) for value in row] for row in zip(*heads, strict=True)
    ]
    layout = choose_layout(header, sample, options, "", 0)
    rows = LogRows(layout, "", False)
    rows.add_columns({at: column(at, None) for at in layout.used()})
    return log_traces(rows, options)
