"""Python and JSON values as symbols."""

from collections.abc import Mapping
from typing import Any

from minfsm.core.errors import InputError
from minfsm.formats.reading import excerpt

_NAMED_DEPTH = 20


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
