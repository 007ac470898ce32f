"""KISS2 state tables: a row is an input cube, a state, the next state and an output cube."""

from __future__ import annotations

import re
from itertools import groupby
from typing import NamedTuple

from minfsm.analysis.cubes import (
    ANYTHING,
    MOST_CUTS,
    Cube,
    CubeMap,
    TooManyCubesError,
    are_disjoint,
    format_cube,
    intersect,
    parse_cube,
)
from minfsm.analysis.encoding import Encoding
from minfsm.core.columns import Column
from minfsm.core.errors import InputError
from minfsm.core.machine import Machine, Transition
from minfsm.core.wording import counted, show_symbol
from minfsm.formats.circuit import TICK, Circuit, Port

MOST_BITS = 4096
MOST_TRANSITIONS = 5_000_000

# As a source this is every state. As a target it is a state that specifies nothing.
_ANY = "*"
_OTHER_SPELLINGS = {"-": _ANY, "ANY": _ANY}
_ALIASES = {".inputs": ".ilb", ".outputs": ".ob", ".end": ".e", ".end_kiss": ".e"}
_COUNTS = (".i", ".o", ".p", ".s")
_IGNORED = (".code", ".latch_order", ".model", ".start_kiss", ".type")
_BUS_BIT = re.compile(r"(.+)\[([0-9]+)\]")

# A next state and an output.
_Move = tuple[str, Cube]


class _Row(NamedTuple):
    line: int
    input: Cube
    source: str
    target: str
    output: Cube


class _Disagreement(Exception):
    pass


def parse_kiss2(text: str, file: str = "") -> Machine:
    """The Mealy machine that the reset state reaches. Overlapping rows are cut apart."""
    table = _Table(text, file)
    rows_of: dict[str, list[_Row]] = {}
    for row in table.rows:
        rows_of.setdefault(row.source, []).append(row)
        rows_of.setdefault(row.target, [])
    everywhere = rows_of.pop(_ANY, [])
    reset = table.reset_state(list(rows_of))
    rows_of.setdefault(reset, [])
    if len(table.rows) + len(everywhere) * len(rows_of) > MOST_TRANSITIONS:
        raise InputError(f"the table has more than {MOST_TRANSITIONS:,} transitions", file)

    number = {state: index for index, state in enumerate([*rows_of, _ANY])}
    inputs, outputs = table.encoding(".i", ".ilb", "in"), table.encoding(".o", ".ob", "out")
    transitions = [
        Transition(
            number[state],
            inputs.symbol(cube) if table.counts[".i"] else TICK,
            number[target],
            None if output == ANYTHING else outputs.symbol(output),
        )
        for state, rows in rows_of.items()
        for cube, (target, output) in table.disjoint(state, rows + everywhere)
        if (target, output) != (_ANY, ANYTHING)
    ]
    return Machine.build(
        "mealy",
        [None] * len(number),
        transitions,
        number[reset],
        inputs.columns if table.counts[".i"] else (),
        outputs.columns if table.counts[".o"] else (),
    )


class _Table:
    """The file's headers and rows."""

    def __init__(self, text: str, file: str) -> None:
        self.file = file
        self.headers: dict[str, list[str]] = {}
        self.header_line: dict[str, int] = {}
        self.counts: dict[str, int] = {}
        lines = []
        for line, content in enumerate(text.split("\n"), 1):
            if not (words := content.partition("#")[0].split()):
                continue
            if words[0].startswith("."):
                self._read_header(line, words)
            elif ".e" in self.headers:
                raise InputError("a row after the table's end (.e)", file, line)
            else:
                lines.append((line, words))
        for key, at in (".i", 0), (".o", 3):
            if key not in self.counts:
                complete = next((words for _, words in lines if len(words) == 4), None)
                if complete is None:
                    raise InputError(f"not a KISS2 table: it has no {key} line", file)
                self.counts[key] = len(complete[at])
            if self.counts[key] > MOST_BITS:
                raise self._error(key, f"the limit is {MOST_BITS:,} bits")
        self.rows = [self._read_row(line, words) for line, words in lines]
        if len(lines) < self.counts.get(".p", 0) and ".e" not in self.headers:
            raise self._error(
                ".p",
                f".p promises {counted(self.counts['.p'], 'row')}, and the file has "
                f"{len(lines):,}; it may be cut short",
            )

    def _error(self, header: str, cause: str) -> InputError:
        return InputError(cause, self.file, self.header_line.get(header, 0))

    def _read_header(self, line: int, words: list[str]) -> None:
        key, values = _ALIASES.get(words[0].lower(), words[0].lower()), words[1:]
        if key in _IGNORED:
            return
        if key not in (*_COUNTS, ".r", ".ilb", ".ob", ".e"):
            raise InputError(f"{show_symbol(words[0])} is not a KISS2 header", self.file, line)
        if self.headers.setdefault(key, values) != values:
            cause = f"{key} disagrees with line {self.header_line[key]}"
            raise InputError(cause, self.file, line)
        self.header_line[key] = line
        if key in _COUNTS:
            if not re.fullmatch("[0-9]{1,12}", " ".join(values)):
                raise self._error(key, f"{key} must be followed by one whole number")
            self.counts[key] = int(values[0])
        elif key == ".r" and len(values) != 1:
            raise self._error(key, ".r must be followed by one state")

    def _read_row(self, line: int, words: list[str]) -> _Row:
        """The widths say where the cubes end, so spaces inside them do no harm."""
        input_bits, output_bits = self.counts[".i"], self.counts[".o"]
        given, at = "", 0
        while len(given) < input_bits and at < len(words):
            given += words[at]
            at += 1
        produced = "".join(words[at + 2 :])
        bits = (given + produced).lower().replace("x", "-")
        widths = len(given), len(produced)
        if len(words) < at + 2 or widths != (input_bits, output_bits) or bits.strip("01-"):
            raise InputError(
                f"a row needs {counted(input_bits, 'input bit')}, a state, a next state and "
                f"{counted(output_bits, 'output bit')}, with each bit 0, 1 or -; "
                f"this one is {show_symbol(' '.join(words)[:200])}",
                self.file,
                line,
            )
        source, target = (_OTHER_SPELLINGS.get(state, state) for state in words[at : at + 2])
        cubes = parse_cube(bits[:input_bits]), parse_cube(bits[input_bits:])
        return _Row(line, cubes[0], source, target, cubes[1])

    def reset_state(self, states: list[str]) -> str:
        if len(states) > self.counts.get(".s", len(states)):
            raise self._error(
                ".s",
                f".s promises {counted(self.counts['.s'], 'state')}, and the rows name "
                f"{len(states):,}; one may be misspelt",
            )
        if not self.rows and self.counts.get(".p") != 0:
            raise InputError("the table has no rows", self.file)
        reset = self.headers.get(".r", states or ["reset"])[0]
        if reset == _ANY or (states and reset not in states):
            raise self._error(".r", f"the reset state {show_symbol(reset)} is in no row")
        return reset

    def encoding(self, count: str, labels: str, name: str) -> Encoding:
        """The signals that `.ilb` or `.ob` names. Labels such as `a[1] a[0]` make one bus."""
        names = self.headers.get(labels)
        if not names:
            return Encoding((), [Column(name, self.counts[count])], name)
        if len(names) != self.counts[count]:
            cause = (
                f"{labels} has {counted(len(names), 'name')}, and {count} is {self.counts[count]}"
            )
            raise self._error(labels, cause)
        columns = []
        for bus, group in groupby(names, key=lambda label: _BUS_BIT.sub(r"\1", label)):
            run = list(group)
            if run == [f"{bus}[{index}]" for index in reversed(range(len(run)))]:
                columns.append(Column(bus, len(run)))
            else:
                columns += [Column(label, 1) for label in run]
        return Encoding((), columns, name)

    def disjoint(self, state: str, rows: list[_Row]) -> list[tuple[Cube, _Move]]:
        moves: CubeMap[_Move] = CubeMap()
        # With the widest cubes first, a row that adds nothing to them is never cut.
        for row in sorted(rows, key=lambda row: row.input[0].bit_count()):
            try:
                moves.overlay(row.input, (row.target, row.output), _join)
            except _Disagreement:
                raise self._disagreement(state, row, rows) from None
            except TooManyCubesError:
                raise InputError(
                    f"the rows of state {show_symbol(state)} overlap so much that cutting them "
                    f"apart takes more than the limit of {MOST_CUTS:,} cubes",
                    self.file,
                    row.line,
                ) from None
        return moves.entries()

    def _disagreement(self, state: str, row: _Row, rows: list[_Row]) -> InputError:
        other = next(
            other
            for other in rows
            if not are_disjoint(row.input, other.input)
            and _disagree((row.target, row.output), (other.target, other.output))
        )
        earlier, later = sorted([row, other])
        if are_disjoint(row.output, other.output):
            here, there = (format_cube(r.output, self.counts[".o"]) for r in (later, earlier))
            what = f"gives {here} here and {there}"
        else:
            what = f"goes to {show_symbol(later.target)} here and {show_symbol(earlier.target)}"
        shared = format_cube(intersect(row.input, other.input), self.counts[".i"]) or TICK
        return InputError(
            f"disagrees with line {earlier.line}: on input {shared}, "
            f"state {show_symbol(state)} {what} there",
            self.file,
            later.line,
        )


def _disagree(first: _Move, second: _Move) -> bool:
    return are_disjoint(first[1], second[1]) or len({first[0], second[0]} - {_ANY}) > 1


def _join(first: _Move, second: _Move) -> _Move:
    if _disagree(first, second):
        raise _Disagreement
    return second[0] if first[0] == _ANY else first[0], intersect(first[1], second[1])


def format_kiss2(machine: Machine) -> str:
    """The table, with adjacent input cubes merged. What is unknown has no row, or a `-`."""
    circuit = Circuit(machine)
    table, rows = circuit.table, []
    input_bits = sum(port.width for port in circuit.inputs)
    for state, shown in enumerate(table.state_output):
        moves = [(cube, f"s{target}", output) for cube, target, output in circuit.moves(state)]
        if not moves and shown != ANYTHING:
            moves = [(ANYTHING, _ANY, shown)]
        for cube, target, output in moves:
            given = format_cube(cube, input_bits) if input_bits else ""
            produced = format_cube(intersect(output, shown), table.outputs.width)
            rows.append(f"{given} s{state} {target} {produced}".lstrip())
    remarks = circuit.legend()
    if machine.kind != "mealy":
        remarks.insert(0, "Each row gives the output of its present state.")
    lines = [f"# {remark}" for remark in remarks]
    lines += [f".i {input_bits}", f".o {table.outputs.width}"]
    lines += _labels(".ilb", circuit.inputs, "in") + _labels(".ob", circuit.outputs, "out")
    lines += [f".p {len(rows)}", f".s {machine.states}", ".r s0", *rows, ".e", ""]
    return "\n".join(lines)


def _labels(header: str, ports: list[Port], default: str) -> list[str]:
    if [port.name for port in ports] in ([], [default]):
        return []
    labels = [
        f"{port.name}[{index}]" if port.width > 1 else port.name
        for port in ports
        for index in reversed(range(port.width))
    ]
    return [" ".join([header, *labels])]
