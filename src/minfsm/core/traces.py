"""Observed behaviour, as one stream of rows.

A trace is a RESET row, which holds the initial output, then a row per step: the input, and the
output that came with it (Mealy) or after it (Moore, DFA). A DFA's label is on its last row.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from minfsm.core.alphabet import ACCEPT, LABELS, REJECT, UNKNOWN, Alphabet
from minfsm.core.clocking import Clocking
from minfsm.core.columns import Column
from minfsm.core.kinds import Kind, Output

RESET: Final = -1

Trace = tuple[Output, list[tuple[str, Output]]]
"""The initial output, and the (input, output) of each step."""


@final
class Traces:
    def __init__(
        self,
        kind: Kind,
        input_columns: Sequence[Column] = (),
        output_columns: Sequence[Column] = (),
    ) -> None:
        self.kind: Kind = kind
        self.inputs = Alphabet((), input_columns)
        self.outputs = Alphabet(LABELS if kind == "dfa" else (), output_columns)
        self.input = vec[i32]()
        self.output = vec[i32]()
        self.line = vec[i32]()
        # The RESET row of each trace.
        self.start = vec[i32]()
        self.files: list[str] = [""]
        self.file_start: list[int] = [0]
        # What a reader decided, such as the columns it used, for the summary.
        self.notes: list[str] = []
        self.clocking: Clocking | None = None

    def __len__(self) -> int:
        return len(self.start)

    def __iter__(self) -> Iterator[Trace]:
        for trace in range(len(self.start)):
            yield self.trace(trace)

    def __repr__(self) -> str:
        return f"<Traces: {len(self.start)} {self.kind} traces, {self.steps} steps>"

    @property
    def steps(self) -> int:
        return len(self.input) - len(self.start)

    def begin_file(self, name: str) -> None:
        """Say which file the rows added from now on come from."""
        self.files.append(name)
        self.file_start.append(len(self.input))

    def add_row(self, input_code: i64, output_code: i64, line: i64) -> None:
        if input_code == RESET:
            self.start = append(self.start, i32(len(self.input)))
        self.input = append(self.input, i32(input_code))
        self.output = append(self.output, i32(output_code))
        self.line = append(self.line, i32(line))

    def add_trace(self, initial: Output, steps: Iterable[tuple[str, Output]], line: i64) -> None:
        self.add_row(RESET, self.encode(initial), line)
        for symbol, output in steps:
            self.add_row(self.inputs.code(symbol), self.encode(output), line)

    def add_word(self, word: Iterable[str], accepted: bool | None, line: i64) -> None:
        self.add_row(RESET, UNKNOWN, line)
        for symbol in word:
            self.add_row(self.inputs.code(symbol), UNKNOWN, line)
        self.output[len(self.output) - 1] = i32(self.encode(accepted))

    def encode(self, output: Output) -> i64:
        if output is None:
            return UNKNOWN
        if isinstance(output, bool):
            return ACCEPT if output else REJECT
        return self.outputs.code(output)

    def decode(self, code: i64) -> Output:
        if code == UNKNOWN:
            return None
        return code == ACCEPT if self.kind == "dfa" else self.outputs.symbols[code]

    def end(self, trace: i64) -> i64:
        """The row after the trace's last."""
        return i64(self.start[trace + 1]) if trace + 1 < len(self.start) else len(self.input)

    def trace(self, trace: i64) -> Trace:
        first = i64(self.start[trace])
        return self.decode(i64(self.output[first])), [
            (self.inputs.symbols[self.input[row]], self.decode(i64(self.output[row])))
            for row in range(first + 1, self.end(trace))
        ]

    def word(self, row: i64) -> list[str]:
        """The inputs of the row's trace, up to and including the row's own."""
        symbols: list[str] = []
        while self.input[row] != RESET:
            symbols.append(self.inputs.symbols[self.input[row]])
            row -= 1
        return symbols[::-1]

    def source(self, row: i64) -> tuple[str, int]:
        """The file and line that the row came from."""
        return self.files[bisect_right(self.file_start, row) - 1], int(self.line[row])

    def select(self, chosen: Iterable[int]) -> "Traces":
        """A copy of the chosen traces, with the same codes, files and lines."""
        part = Traces(self.kind)
        part.inputs = Alphabet(self.inputs.symbols, self.inputs.columns)
        part.outputs = Alphabet(self.outputs.symbols, self.outputs.columns)
        part.notes = list(self.notes)
        part.clocking = self.clocking
        for trace in chosen:
            first = i64(self.start[trace])
            file = self.source(first)[0]
            if file != part.files[-1]:
                part.begin_file(file)
            for row in range(first, self.end(trace)):
                part.add_row(i64(self.input[row]), i64(self.output[row]), i64(self.line[row]))
        return part
