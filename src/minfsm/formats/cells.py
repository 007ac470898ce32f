"""The cells of a table: Python and JSON values as text, and a long column kept small."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any, Final

from minfsm.core.errors import InputError
from minfsm.formats.reading import excerpt

BLOCK: Final = 256
_NAMED_DEPTH = 20


class PackedCells:
    """A column in blocks of joined cells: a third of the memory that separate strings take."""

    def __init__(self) -> None:
        self.blocks: list[str] = []

    def extend(self, cells: list[str]) -> None:
        """Add a block; only the last may be short."""
        block = "\n".join(cells)
        if block.count("\n") >= len(cells):
            block = "\n".join(cell.replace("\n", " ") for cell in cells)
        self.blocks.append(block)

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(block.split("\n") for block in self.blocks)

    def __getitem__(self, row: int) -> str:
        return self.blocks[row // BLOCK].split("\n")[row % BLOCK]


Cells = list[str] | PackedCells


def cell_text(value: object, file: str, line: int) -> str:
    """The value as a symbol. None and NaN give the empty string."""
    if type(value) is str:
        return value
    if value is None:
        return ""
    if type(value).__name__ in ("bool", "bool_"):
        return "true" if value else "false"
    if isinstance(value, float):
        # One missing value turns a frame's whole column of integers into floats.
        return "" if value != value else str(int(value)) if value.is_integer() else str(value)
    if isinstance(value, list | tuple | set | dict):
        cause = f"expected one symbol, but found a {type(value).__name__}: {shown(value)}"
        raise InputError(cause, file, line)
    return str(value)


def shown(value: object) -> str:
    import reprlib

    return excerpt(value) if isinstance(value, str) else reprlib.repr(value)


def flattened(record: Mapping[Any, Any], prefix: str = "", depth: int = 1) -> dict[str, Any]:
    """The record's values by dotted names, with None as the empty string."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict) and depth < _NAMED_DEPTH:
            flat |= flattened(value, f"{prefix}{key}.", depth + 1)
        else:
            flat[f"{prefix}{key}"] = "" if value is None else value
    return flat
