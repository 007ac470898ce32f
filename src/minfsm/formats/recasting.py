"""What follows any reader: taking traces as the kind asked for, joining files, last checks."""

import unicodedata
from typing import Final

from librt.vecs import vec
from mypy_extensions import i32, i64

from minfsm.core.alphabet import UNKNOWN, Alphabet
from minfsm.core.errors import InputError
from minfsm.core.kinds import KIND_NAMES, Kind
from minfsm.core.traces import RESET, Traces
from minfsm.core.wording import show_symbol
from minfsm.formats.reading import VERDICTS, ReadOptions, excerpt

MAX_SYMBOL: Final = 65_536


def as_kind(traces: Traces, options: ReadOptions) -> Traces:
    """The same observations for the kind of machine that the user named. None is dropped."""
    implied: Kind = "moore" if options.moore_output and traces.kind == "mealy" else traces.kind
    kind = options.kind or implied
    before = options.moore_output == "before"
    if not len(traces) or (kind == traces.kind and not before):
        return traces
    if traces.kind != "mealy" and (before or kind == "mealy"):
        given = "labelled words" if traces.kind == "dfa" else "traces with an initial output"
        wanted = "have outputs before their inputs" if before else "describe a Mealy machine"
        raise InputError(f"these are {given}, which cannot {wanted}", *traces.source(0))
    recast = Traces(kind, traces.inputs.columns, () if kind == "dfa" else traces.outputs.columns)
    recast.clocking = traces.clocking
    _extend(recast, traces)
    if before:
        output = recast.output
        # Each RESET row has no output, so each trace's last row is left with none.
        for row in range(len(output) - 1):
            output[row] = output[row + 1]
        output[len(output) - 1] = UNKNOWN
    return recast


def joined(parts: list[Traces]) -> Traces:
    first = parts[0]
    if len(parts) == 1:
        return first
    whole = Traces(first.kind, first.inputs.columns, first.outputs.columns)
    for part in parts:
        if part.kind != first.kind:
            raise InputError(
                f"these traces describe a {KIND_NAMES[part.kind]}, but those in "
                f"{first.source(0)[0]} describe a {KIND_NAMES[first.kind]}",
                part.source(0)[0],
            )
        if _shape(part) != _shape(first):
            cause = f"the inputs and outputs have other columns than in {first.source(0)[0]}"
            raise InputError(cause, part.source(0)[0])
        _extend(whole, part)
    clockings = [part.clocking for part in parts if part.clocking is not None]
    if clockings:
        asynchronous = any(clocking.asynchronous for clocking in clockings)
        whole.clocking = clockings[0]._replace(asynchronous=asynchronous)
    return whole


def relocate(traces: Traces, file: str, item_lines: list[int]) -> None:
    """Turn the item numbers of traces read from Python data into the lines of a file."""
    traces.files, traces.file_start = [file], [0]
    line = traces.line
    for row in range(len(line)):
        line[row] = item_lines[line[row] - 1] if line[row] <= len(item_lines) else 1


def check_observations(traces: Traces, file: str) -> None:
    if not len(traces):
        raise InputError("there are no traces", file)
    _check_symbols(traces, traces.inputs, traces.input)
    _check_symbols(traces, traces.outputs, traces.output)


def check_some_output(traces: Traces) -> None:
    for output in traces.output:
        if output != UNKNOWN:
            return
    missing = "no word is labelled" if traces.kind == "dfa" else "no step has an output"
    raise InputError(f"{missing}, so there is nothing to explain", traces.source(0)[0])


def note_lookalikes(traces: Traces) -> None:
    """Symbols stay as typed, so point out two that may be one."""
    for side, alphabet in (("inputs", traces.inputs), ("outputs", traces.outputs)):
        seen: dict[str, str] = {}
        for symbol in alphabet.symbols:
            plain = symbol if symbol.isascii() else unicodedata.normalize("NFKC", symbol)
            plain = plain.strip().removesuffix(".0").rstrip(".").casefold()
            twin = seen.setdefault(plain, symbol)
            if twin != symbol and len(symbol) > 1:
                pair = f"{show_symbol(twin)} and {show_symbol(symbol)}"
                traces.notes.append(f"{pair} look alike, but count as different {side}")
                break


def _check_symbols(traces: Traces, alphabet: Alphabet, codes: vec[i32]) -> None:
    for code, symbol in enumerate(alphabet.symbols):
        if len(symbol) > MAX_SYMBOL:
            problem = f"is longer than the limit of {MAX_SYMBOL:,} characters"
        elif not symbol.isascii() and symbol.encode(errors="replace").decode() != symbol:
            problem = "holds half of a Unicode surrogate pair"
        else:
            continue
        raise InputError(f"the symbol {excerpt(symbol)} {problem}", *_use(traces, codes, code))


def _use(traces: Traces, codes: vec[i32], code: int) -> tuple[str, int]:
    """The file and line where the code first appears."""
    return traces.source(list(codes).index(code))


def _shape(traces: Traces) -> list[list[int]]:
    return [[column.bits for column in side.columns] for side in (traces.inputs, traces.outputs)]


def _extend(whole: Traces, part: Traces) -> None:
    inputs = vec[i32]([i32(whole.inputs.code(symbol)) for symbol in part.inputs.symbols])
    outputs = vec[i32]([i32(_output_code(whole, part, code)) for code in range(len(part.outputs))])
    for index, file in enumerate(part.files):
        whole.begin_file(file)
        last = index == len(part.files) - 1
        end: i64 = len(part.input) if last else part.file_start[index + 1]
        for row in range(i64(part.file_start[index]), end):
            symbol, output = i64(part.input[row]), i64(part.output[row])
            whole.add_row(
                RESET if symbol == RESET else i64(inputs[symbol]),
                UNKNOWN if output == UNKNOWN else i64(outputs[output]),
                i64(part.line[row]),
            )
    whole.notes += [note for note in part.notes if note not in whole.notes]


def _output_code(whole: Traces, part: Traces, code: int) -> i64:
    symbol = part.outputs.symbols[code]
    if whole.kind != "dfa":
        return whole.outputs.code(symbol)
    if symbol.lower() not in VERDICTS:
        raise InputError(
            f"a DFA accepts or rejects (+ or -, 1 or 0), and {excerpt(symbol)} says neither",
            *_use(part, part.output, code),
        )
    return whole.encode(VERDICTS[symbol.lower()])
