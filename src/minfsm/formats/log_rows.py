"""The rows of a log as integer columns, and the loops over them: grouping, sorting, emitting.

A row is known by its place in the file. `sequence` lists the rows trace by trace, and the rows
of trace `t` are `sequence[bounds[t] : bounds[t + 1]]`.
"""

from collections.abc import Iterator, Sequence
from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from minfsm.core.alphabet import UNKNOWN, Alphabet
from minfsm.core.columns import Column, join_cells
from minfsm.core.errors import InputError
from minfsm.core.traces import RESET, Traces
from minfsm.core.wording import counted
from minfsm.formats.cells import BLOCK, PackedCells, cell_text
from minfsm.formats.log_columns import Layout

# The code of a row's trace, input or output where its cells are empty.
EMPTY: Final = UNKNOWN
NO_ROW: Final = -1


@final
class Part:
    """The trace, input or output of every row."""

    def __init__(self, header: list[str], columns: list[int]) -> None:
        self.columns = columns
        self.only: i64 = columns[0] if len(columns) == 1 else -1
        named = [Column(header[column]) for column in columns] if len(columns) > 1 else []
        self.alphabet = Alphabet((), named)
        self.codes = vec[i32]()
        self.known: dict[object, int] = {}

    def add(self, row: list[str], trim: bool) -> None:
        key = row[self.only] if self.only >= 0 else tuple([row[at] for at in self.columns])
        code = self.known.get(key)
        if code is None:
            cells = [row[at].strip() if trim else row[at] for at in self.columns]
            filled = any(cells) or not cells
            code = self.alphabet.code(join_cells(cells)) if filled else EMPTY
            self.known[key] = code
        self.codes = append(self.codes, i32(code))


@final
class LogRows:
    def __init__(self, layout: Layout, file: str, trim: bool) -> None:
        self.layout = layout
        self.file = file
        self.trim = trim
        self.trace = Part(layout.header, layout.trace)
        self.input = Part(layout.header, layout.input)
        self.output = Part(layout.header, layout.output)
        self.timing = layout.order + layout.witness
        self.timing_cells = [PackedCells() for _ in self.timing]
        self.unpacked: list[list[str]] = [[] for _ in self.timing]
        self.line = vec[i32]()
        self.sequence = vec[i32]()
        self.bounds = vec[i32]()

    def add(self, row: list[str], line: i64) -> None:
        self.trace.add(row, self.trim)
        self.input.add(row, self.trim)
        self.output.add(row, self.trim)
        for index, column in enumerate(self.timing):
            self.unpacked[index].append(row[column])
        self.line = append(self.line, i32(line))
        if len(self.line) % BLOCK == 0:
            self.pack()

    def pack(self) -> None:
        for packed, cells in zip(self.timing_cells, self.unpacked, strict=True):
            if cells:
                packed.extend(cells)
                cells.clear()

    def add_delimited(self, reader: Any) -> None:
        """Add the rest of a `csv` reader's rows, but for empty ones, comments and headers."""
        header = self.layout.header
        width = len(header)
        needed = max([at + 1 for at, name in enumerate(header) if name])
        probe = self.layout.input[0]
        probe_name = header[probe]
        rows: Iterator[list[str]] = reader
        line: i64 = reader.line_num
        for row in rows:
            first_line = line + 1
            line = reader.line_num
            if len(row) != width or row[probe].strip() in ("", probe_name):
                cells = [cell.strip() for cell in row]
                if is_filler(cells) or cells == header:
                    continue
                if len(row) < needed or any(cells[width:]):
                    raise self.error_at(
                        f"the row has {counted(len(row), 'cell')}, but the header has {needed}"
                        + ("; quote a cell that holds the separator" if len(row) > width else ""),
                        first_line,
                    )
            self.add(row, first_line)

    def add_columns(self, columns: dict[int, Sequence[Any]]) -> None:
        """Add rows from the Python values of each column in use."""
        row = [""] * len(self.layout.header)
        used = [(at, list(values)) for at, values in columns.items()]
        for index in range(len(used[0][1])):
            for at, values in used:
                value = values[index]
                row[at] = value if type(value) is str else cell_text(value, "", index + 1)
            self.add(row, index + 1)

    def error_at(self, cause: str, line: i64) -> InputError:
        return InputError(cause, self.file, line)

    def error(self, cause: str, row: i64) -> InputError:
        return self.error_at(cause, i64(self.line[row]))

    def group(self) -> None:
        """Gather each trace's rows, in the file's order: a counting sort."""
        self.pack()
        trace = self.trace.codes
        count = len(self.trace.alphabet)
        bounds = vec[i32]([0] * (count + 1))
        for row in range(len(trace)):
            if trace[row] == EMPTY:
                names = self.layout.names(self.layout.trace)
                raise self.error(f"the row belongs to no trace: its {names} cell is empty", row)
            bounds[i64(trace[row]) + 1] += 1
        for index in range(count):
            bounds[index + 1] += bounds[index]
        free = bounds[:]
        sequence = vec[i32]([0] * len(trace))
        for row in range(len(trace)):
            sequence[i64(free[i64(trace[row])])] = i32(row)
            free[i64(trace[row])] += 1
        self.sequence, self.bounds = sequence, bounds

    def row_at(self, place: i64) -> i64:
        return i64(self.sequence[place])

    def sort(self, keys: list[Any]) -> None:
        """Put each trace in the order of its rows' keys. Ties stay as they are."""
        sequence = self.sequence
        key_of = keys.__getitem__
        for trace in range(len(self.bounds) - 1):
            first, end = i64(self.bounds[trace]), i64(self.bounds[trace + 1])
            rows = [int(sequence[place]) for place in range(first, end)]
            rows.sort(key=key_of)
            for place in range(first, end):
                sequence[place] = i32(rows[place - first])

    def widest_span(self, keys: list[int]) -> int:
        """How far apart the first and last keys of a trace are, at most."""
        widest = 0
        for trace in range(len(self.bounds) - 1):
            first, end = i64(self.bounds[trace]), i64(self.bounds[trace + 1])
            widest = max(widest, keys[self.row_at(end - 1)] - keys[self.row_at(first)])
        return widest

    def first_descent(self, keys: list[Any]) -> i64:
        """The first place in the sequence whose key is below the one before it in its trace."""
        sequence = self.sequence
        for trace in range(len(self.bounds) - 1):
            for place in range(i64(self.bounds[trace]) + 1, i64(self.bounds[trace + 1])):
                if keys[sequence[place]] < keys[sequence[place - 1]]:
                    return place
        return NO_ROW

    def first_tie(self, keys: list[Any], alike_too: bool) -> i64:
        """The first place that has the key of the one before it, and perhaps another step."""
        sequence, inputs, outputs = self.sequence, self.input.codes, self.output.codes
        for trace in range(len(self.bounds) - 1):
            for place in range(i64(self.bounds[trace]) + 1, i64(self.bounds[trace + 1])):
                row, before = i64(sequence[place]), i64(sequence[place - 1])
                if keys[row] == keys[before] and (
                    alike_too or inputs[row] != inputs[before] or outputs[row] != outputs[before]
                ):
                    return place
        return NO_ROW

    def to_traces(self, before: bool, initial_is_optional: bool) -> Traces:
        """A row with no input gives the output of the state at that end of its trace.

        That is the first row, or the last if each output was seen before its row's input.
        """
        traces = Traces("moore" if before else "mealy")
        traces.begin_file(self.file)
        traces.inputs, traces.outputs = self.input.alphabet, self.output.alphabet
        sequence, inputs, outputs = self.sequence, self.input.codes, self.output.codes
        opened: i64 = NO_ROW
        unopened: i64 = NO_ROW
        for trace in range(len(self.bounds) - 1):
            first, end = i64(self.bounds[trace]), i64(self.bounds[trace + 1])
            row = i64(sequence[first])
            opens = before or (inputs[row] == EMPTY and outputs[row] != EMPTY)
            traces.add_row(RESET, i64(outputs[row]) if opens else UNKNOWN, i64(self.line[row]))
            if not opens:
                unopened = row
            elif not before:
                opened = row
                first += 1
            for place in range(first, end):
                row = i64(sequence[place])
                if inputs[row] == EMPTY:
                    if before and place == end - 1 and outputs[row] != EMPTY:
                        break
                    raise self.error(self.no_input(before), row)
                seen = (
                    row if not before else i64(sequence[place + 1]) if place + 1 < end else NO_ROW
                )
                if seen == NO_ROW:
                    traces.add_row(i64(inputs[row]), UNKNOWN, i64(self.line[row]))
                else:
                    traces.add_row(i64(inputs[row]), i64(outputs[seen]), i64(self.line[seen]))
        if opened != NO_ROW:
            traces.kind = "moore"
            if unopened != NO_ROW and not initial_is_optional:
                raise self.error(
                    "the row has no input. If it gives a Moore machine's initial output, which "
                    f"the trace on line {self.line[unopened]} lacks, give --kind moore",
                    opened,
                )
        return traces

    def no_input(self, before: bool) -> str:
        return (
            f"the row has no input: its {self.layout.names(self.layout.input)} cell is empty. Only "
            f"a trace's {'last' if before else 'first'} row may have a Moore output alone"
        )


def is_filler(cells: list[str]) -> bool:
    """Whether the trimmed cells are an empty row or a comment."""
    return not any(cells[1:]) and (not cells or not cells[0] or cells[0].startswith("#"))


def label_whole_words(traces: Traces) -> bool:
    """If no trace has two different labels, keep each label for the whole word alone."""
    output = traces.output
    labels = vec[i32]([UNKNOWN] * len(traces))
    for trace in range(len(labels)):
        for row in range(i64(traces.start[trace]), traces.end(trace)):
            if output[row] != UNKNOWN:
                if labels[trace] != UNKNOWN and labels[trace] != output[row]:
                    return False
                labels[trace] = output[row]
    for row in range(len(output)):
        output[row] = UNKNOWN
    for trace in range(len(labels)):
        output[traces.end(trace) - 1] = labels[trace]
    return True
