"""Signals as a flip-flop sees them: each has the value that it had just before the edge."""

from collections.abc import Iterable
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from minfsm.core.alphabet import UNKNOWN
from minfsm.core.traces import RESET, Traces
from minfsm.formats.waveform_file import Change, Signal

# VHDL's weak levels are levels. Every other value is unspecified.
_LEVELS: Final = str.maketrans("hHlLxXzZuUwW", "1100--------")


def _bits(value: int | str, width: int) -> str:
    return value.translate(_LEVELS) if isinstance(value, str) else bin(value | 1 << width)[3:]


@final
class Edges:
    """When a one-bit signal goes to a level. Only the last change of an instant counts."""

    def __init__(self, signal: Signal, level: int) -> None:
        self.level = level
        self.from_other_level: list[int] = []
        self.from_unknown: list[int] = []
        self.to_unknown: list[int] = []
        self.before = UNKNOWN
        time, now = 0, UNKNOWN
        for chunk in signal.changes():
            for change_time, value in chunk:
                if change_time != time:
                    self._settle(time, now)
                time = change_time
                now = value if isinstance(value, int) else "01".find(_bits(value, 1))
        self._settle(time, now)

    def _settle(self, time: int, now: int) -> None:
        if now != self.before:
            if now == self.level:
                (self.from_unknown if self.before == UNKNOWN else self.from_other_level).append(
                    time
                )
            elif now == UNKNOWN:
                self.to_unknown.append(time)
            self.before = now


@final
class Samples:
    """Some signals at each edge: `symbols[codes[edge]]`, their bits parted by commas."""

    def __init__(self, signals: list[Signal], edges: list[int]) -> None:
        self.codes = vec[i32]([0] * len(edges))
        self.symbols = [""]
        for signal in signals:
            self._add(signal.changes(), signal.width, edges)
        self.symbols = [symbol[1:] for symbol in self.symbols]

    def _add(self, chunks: Iterable[list[Change]], width: int, edges: list[int]) -> None:
        numbers: dict[int | str, int] = {"x" * width: 0}
        held = vec[i32]([0] * len(edges))
        edge: i64 = 0
        value: int | str = "x" * width
        for chunk in chunks:
            for time, following in chunk:
                if edge < len(edges) and edges[edge] <= time:
                    number = i32(numbers.setdefault(value, len(numbers)))
                    while edge < len(edges) and edges[edge] <= time:
                        held[edge] = number
                        edge += 1
                value = following
        number = i32(numbers.setdefault(value, len(numbers)))
        for rest in range(edge, len(edges)):
            held[rest] = number

        cells = [_bits(value, width) for value in numbers]
        codes, longer = self.codes, dict[int, int]()
        symbols: list[str] = []
        for edge in range(len(codes)):
            pair = int(codes[edge]) << 31 | int(held[edge])
            code = longer.get(pair)
            if code is None:
                code = longer[pair] = len(symbols)
                symbols.append(f"{self.symbols[codes[edge]]},{cells[held[edge]]}")
            codes[edge] = i32(code)
        self.symbols = symbols


@final
class Recorder:
    """Adds runs of cycles to the traces. A row's line is the number of its cycle, from 1."""

    def __init__(self, traces: Traces, inputs: Samples, outputs: Samples, lag: int) -> None:
        """A step's output is sampled `lag` edges after its input."""
        self.traces = traces
        self.inputs = inputs
        self.outputs = outputs
        self.lag: i64 = lag
        # Symbols get their codes on first use, so that those seen only in reset get none.
        self.input_code = vec[i32]([UNKNOWN] * len(inputs.symbols))
        self.output_code = vec[i32]([UNKNOWN] * len(outputs.symbols))

    def record(self, first: i64, end: i64) -> int | None:
        """Add one trace. If an input is not all 0 and 1, stop and return its edge."""
        traces, lag = self.traces, self.lag
        traces.add_row(RESET, self._output(first) if lag else UNKNOWN, first + 1)
        for edge in range(first, end):
            sampled = i64(self.inputs.codes[edge])
            if self.input_code[sampled] == UNKNOWN:
                if "-" in self.inputs.symbols[sampled]:
                    return edge
                self.input_code[sampled] = i32(traces.inputs.code(self.inputs.symbols[sampled]))
            output = self._output(edge + lag) if edge + lag < end else UNKNOWN
            traces.add_row(i64(self.input_code[sampled]), output, edge + lag + 1)
        return None

    def _output(self, edge: i64) -> i64:
        sampled = i64(self.outputs.codes[edge])
        if self.output_code[sampled] == UNKNOWN and self.outputs.symbols[sampled].strip("-,"):
            self.output_code[sampled] = i32(self.traces.outputs.code(self.outputs.symbols[sampled]))
        return i64(self.output_code[sampled])
