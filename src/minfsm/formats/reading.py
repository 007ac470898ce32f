"""What the user can say about how traces are read. Whatever is None is settled by the content."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from minfsm.core.errors import InputError
from minfsm.core.kinds import KINDS, Kind

FORMATS = ("text", "abbadingo", "words", "csv", "jsonl", "json", "vcd", "fst")
FORMAT_ALIASES = {
    "dfaminer": "json",
    "flexfringe": "abbadingo",
    "ndjson": "jsonl",
    "oliveira": "words",
    "stamina": "text",
    "trace": "text",
    "traces": "text",
    "tsv": "csv",
}
CHOICES = {
    "kind": KINDS,
    "format": FORMATS,
    "moore_output": ("after", "before"),
    "date_order": ("dmy", "mdy", "ymd"),
    "edge": ("rising", "falling"),
    "reset_level": ("high", "low"),
}
# Ways to write a DFA's label, in lower case.
VERDICTS: dict[str, bool | None] = {
    **dict.fromkeys(["+", "1", "true", "yes", "accept", "accepted", "positive"], True),
    **dict.fromkeys(["-", "0", "false", "no", "reject", "rejected", "negative"], False),
    **dict.fromkeys(["?", "-1", "unknown"]),
}
LABEL_NAMES = ("label", "accepted", "accept", "verdict", "class")
_COLUMN_LISTS = ("trace", "input", "output", "order")


class ReadOptions(NamedTuple):
    kind: Kind | None = None
    format: str | None = None
    trace: Sequence[str] | None = None
    input: Sequence[str] | None = None
    output: Sequence[str] | None = None
    order: Sequence[str] | None = None
    moore_output: Literal["after", "before"] | None = None
    clock: str | None = None
    reset: str | None = None
    edge: Literal["rising", "falling"] | None = None
    reset_level: Literal["high", "low"] | None = None
    date_order: str | None = None
    encoding: str | None = None


def read_options(given: dict[str, Any]) -> ReadOptions:
    """Check the user's keywords. A lone column name stands for a list of one."""
    options: dict[str, Any] = {}
    for name, value in given.items():
        if name not in ReadOptions._fields:
            raise TypeError(f"unexpected keyword argument {name!r}")
        if value is None:
            continue
        if name in _COLUMN_LISTS:
            names = value if isinstance(value, list | tuple) else [value]
            value = tuple(map(str, names)) or None
        elif name in CHOICES:
            value = str(value).lower()
            if name == "format":
                value = FORMAT_ALIASES.get(value, value)
            if value not in CHOICES[name]:
                raise InputError(f"{name} must be one of {', '.join(CHOICES[name])}, not {value!r}")
        options[name] = value
    if options.get("moore_output") and options.get("kind") == "mealy":
        raise InputError("--moore-output is for a Moore machine, not a Mealy machine")
    return ReadOptions(**options)


def excerpt(text: str) -> str:
    """A piece of the input, short and harmless enough for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
