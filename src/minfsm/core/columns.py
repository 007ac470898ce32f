"""Symbols that combine several table columns or signals.

The cells are joined as one CSV row. An empty cell is unspecified, and so is a `-` in a column
of bits. A symbol with no columns, or with one text column, is plain text and is never split.
"""

import csv
from collections.abc import Sequence
from typing import NamedTuple

DONT_CARE = "-"


class Column(NamedTuple):
    name: str
    bits: int = 0
    """The width of a signal, most significant bit first; 0 for a column of text."""


def is_plain(columns: Sequence[Column]) -> bool:
    return not columns or (len(columns) == 1 and not columns[0].bits)


def join_cells(cells: Sequence[str]) -> str:
    if len(cells) == 1:
        return cells[0]
    return ",".join(
        '"' + cell.replace('"', '""') + '"' if any(mark in cell for mark in ',"\r\n') else cell
        for cell in cells
    )


def split_cells(symbol: str, columns: Sequence[Column]) -> list[str]:
    if len(columns) <= 1:
        return [symbol]
    return next(csv.reader([symbol])) if '"' in symbol else symbol.split(",")


def fits_columns(symbol: str, columns: Sequence[Column]) -> bool:
    """Whether the symbol has a cell of the right width for each column."""
    if is_plain(columns):
        return True
    cells = split_cells(symbol, columns)
    return len(cells) == len(columns) and all(
        not column.bits or (len(cell) == column.bits and not cell.strip("01-"))
        for cell, column in zip(cells, columns, strict=True)
    )


def to_fields(symbol: str, columns: Sequence[Column]) -> list[str | None]:
    """One value per bit or text column; None where it is unspecified."""
    if is_plain(columns):
        return [symbol]
    fields: list[str | None] = []
    for cell, column in zip(split_cells(symbol, columns), columns, strict=True):
        if column.bits:
            fields.extend(None if bit == DONT_CARE else bit for bit in cell)
        else:
            fields.append(cell or None)
    return fields


def from_fields(fields: Sequence[str | None], columns: Sequence[Column]) -> str:
    if is_plain(columns):
        return fields[0] or ""
    rest = iter(fields)
    return join_cells(
        [
            "".join(next(rest) or DONT_CARE for _ in range(column.bits))
            if column.bits
            else next(rest) or ""
            for column in columns
        ]
    )


def unify(first: str, second: str, columns: Sequence[Column]) -> str | None:
    """The symbol that says all that both do, or None if they disagree on some field."""
    if first == second:
        return first
    if not (fits_columns(first, columns) and fits_columns(second, columns)):
        return None
    merged: list[str | None] = []
    for one, other in zip(to_fields(first, columns), to_fields(second, columns), strict=True):
        if one is not None and other is not None and one != other:
            return None
        merged.append(other if one is None else one)
    return from_fields(merged, columns)
