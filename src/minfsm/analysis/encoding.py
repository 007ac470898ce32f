"""Symbols as cubes of bits, so that one algorithm serves text, table columns and signals."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from minfsm.analysis.cubes import ANYTHING, Cube, CubeMap, format_cube, parse_cube
from minfsm.core.columns import (
    DONT_CARE,
    Column,
    fits_columns,
    is_plain,
    join_cells,
    split_cells,
)
from minfsm.core.kinds import Output
from minfsm.core.machine import Machine

_MOST_DIGITS = 9


class Field(NamedTuple):
    """A column's share of the bits."""

    name: str
    width: int
    codes: dict[str, str] | None
    """The bits of each text; None for a signal, which is bits already."""


def are_signals(columns: Sequence[Column]) -> bool:
    return bool(columns) and all(column.bits for column in columns)


class Encoding:
    """The cubes of some symbols. The first column takes the most significant bits."""

    def __init__(self, symbols: Iterable[Output], columns: Sequence[Column], name: str) -> None:
        """`name` is for a symbol with no columns."""
        distinct = set(symbols)
        self._verdicts = any(isinstance(symbol, bool) for symbol in distinct)
        texts = sorted(symbol for symbol in distinct if isinstance(symbol, str))
        if not columns or not all(fits_columns(text, columns) for text in texts):
            columns = [Column(name, int(self._verdicts))]
        self.columns = tuple(columns)
        rows = [split_cells(text, columns) for text in texts]
        self.fields = [
            self._field(column, {cells[at] for cells in rows}) for at, column in enumerate(columns)
        ]
        self.width = sum(field.width for field in self.fields)
        self.cubes: dict[Output, Cube] = {None: ANYTHING, False: (1, 0), True: (1, 1)}
        self.cubes.update(zip(texts, map(self._parse, rows), strict=True))

    def encode(self, symbol: Output) -> Cube | None:
        """The cube of any symbol, or None if some part of it has no code."""
        if not isinstance(symbol, str) or symbol in self.cubes:
            return self.cubes[symbol]
        if not fits_columns(symbol, self.columns):
            return None
        cells = split_cells(symbol, self.columns)
        for field, cell in zip(self.fields, cells, strict=True):
            if not (
                field.codes is None or cell in field.codes or cell in self._unspecified_cells()
            ):
                return None
        return self._parse(cells)

    def _parse(self, cells: list[str]) -> Cube:
        return parse_cube("".join(map(_bits, self.fields, cells)))

    def _field(self, column: Column, cells: set[str]) -> Field:
        if column.bits:
            return Field(column.name, column.bits, None)
        codes = _binary_codes(sorted(cells - self._unspecified_cells()))
        return Field(column.name, max(map(len, codes.values()), default=1), codes)

    def _unspecified_cells(self) -> set[str]:
        return set() if is_plain(self.columns) else {""}

    def split(self, cube: Cube) -> list[str]:
        """Each field's bits."""
        bits, parts = format_cube(cube, self.width), []
        for field in self.fields:
            parts.append(bits[: field.width])
            bits = bits[field.width :]
        return parts

    def symbol(self, cube: Cube) -> str:
        parts = zip(self._texts, self.split(cube), strict=True)
        return join_cells([bits if text is None else text.get(bits, "") for text, bits in parts])

    def output(self, cube: Cube) -> Output:
        if cube == ANYTHING:
            return None
        return bool(cube[1]) if self._verdicts else self.symbol(cube)

    @cached_property
    def _texts(self) -> list[dict[str, str] | None]:
        return [
            None if field.codes is None else {bits: text for text, bits in field.codes.items()}
            for field in self.fields
        ]


class InputEncoding(Encoding):
    """In an input an empty cell is a value like any other, and only signals form cubes."""

    def __init__(self, symbols: Iterable[str], columns: Sequence[Column]) -> None:
        if not are_signals(columns):
            columns = [Column(column.name) for column in columns]
        super().__init__(symbols, columns, "in")

    def _unspecified_cells(self) -> set[str]:
        return set()


def _bits(field: Field, cell: str) -> str:
    return cell if field.codes is None else field.codes.get(cell, DONT_CARE * field.width)


def _binary_codes(texts: list[str]) -> dict[str, str]:
    """Bit strings stand for themselves and numbers for their value. Other texts are counted."""
    if len(set(map(len, texts))) == 1 and all(text and not text.strip("01") for text in texts):
        return {text: text for text in texts}
    numbers = [int(text) for text in texts if text.isdecimal() and len(text) <= _MOST_DIGITS]
    if len(set(numbers)) < len(texts):
        numbers = list(range(len(texts)))
    width = max([1, *numbers]).bit_length()
    return {
        text: f"{number:0{width}b}" for number, text in sorted(zip(numbers, texts, strict=True))
    }


def outputs_of(machine: Machine) -> set[Output]:
    return {*machine.state_outputs, *(step.output for step in machine.transitions)}


class Table:
    """A machine in cubes. The lists are indexed like the machine's states and transitions."""

    def __init__(
        self, machine: Machine, inputs: Encoding | None = None, outputs: Encoding | None = None
    ) -> None:
        self.machine = machine
        self.inputs = inputs or InputEncoding(machine.inputs, machine.input_columns)
        name = "accept" if machine.kind == "dfa" else "out"
        self.outputs = outputs or Encoding(outputs_of(machine), machine.output_columns, name)
        self.source = [step.source for step in machine.transitions]
        self.target = [step.target for step in machine.transitions]
        self.input = [self.inputs.cubes[step.input] for step in machine.transitions]
        self.output = [self.outputs.cubes[step.output] for step in machine.transitions]
        self.state_output = [self.outputs.cubes[output] for output in machine.state_outputs]
        self.leaving: list[list[int]] = [[] for _ in machine.state_outputs]
        for index, source in enumerate(self.source):
            self.leaving[source].append(index)

    @cached_property
    def rows(self) -> list[CubeMap[int]]:
        """For each state, its transitions by input."""
        rows: list[CubeMap[int]] = [CubeMap() for _ in self.leaving]
        for index, source in enumerate(self.source):
            rows[source].put(self.input[index], index)
        return rows

    def is_blank(self, state: int) -> bool:
        """Whether the state specifies nothing, so that any state can stand in for it."""
        return not self.leaving[state] and self.state_output[state] == ANYTHING
