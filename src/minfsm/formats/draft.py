"""A machine as a file describes it. Every reader of machines gets its checks from here."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from minfsm.analysis.cubes import CubeMap, parse_cube
from minfsm.core.clocking import Clocking
from minfsm.core.columns import Column, fits_columns
from minfsm.core.errors import InputError
from minfsm.core.kinds import KINDS, Kind, Output
from minfsm.core.machine import Machine, Transition
from minfsm.core.wording import show_output, show_symbol

MAX_BITS = 1 << 16

_SIGNAL_KEYS = ("input_columns", "output_columns", "clocking")


class Draft:
    """States go by the file's own names. A `line` of 0 means that the format has none."""

    def __init__(self, file: str, kind: object, signals: object) -> None:
        """`signals` is what `signals_of` gave."""
        if not isinstance(signals, dict):
            raise InputError("the signals must be a JSON object", file)
        if kind not in KINDS:
            raise InputError(f"the kind must be one of {', '.join(KINDS)}, not {kind!r:.40}", file)
        self.file = file
        self.kind: Kind = kind
        self.input_columns = _columns(signals.get("input_columns", []), file)
        self.output_columns = _columns(signals.get("output_columns", []), file)
        self.clocking = _clocking(signals.get("clocking"), file)
        self.numbers: dict[str, int] = {}
        self.outputs: list[Output] = []
        self.steps: dict[tuple[int, str], Transition] = {}

    def state(self, name: str) -> int:
        if name not in self.numbers:
            self.numbers[name] = len(self.outputs)
            self.outputs.append(None)
        return self.numbers[name]

    def set_output(self, name: str, output: object, line: int = 0) -> None:
        state = self.state(name)
        if output is None:
            return
        if self.kind == "dfa" and isinstance(output, bool):
            pass
        elif self.kind == "moore" and isinstance(output, str):
            self._check_columns(output, self.output_columns, line)
        else:
            wanted = {"dfa": "true or false", "moore": "a string", "mealy": "on its transitions"}
            raise self._fault(name, f"its output must be {wanted[self.kind]}", line)
        if self.outputs[state] not in (None, output):
            both = f"{show_output(self.outputs[state])} and {show_output(output)}"
            raise self._fault(name, f"it has two outputs, {both}", line)
        self.outputs[state] = output

    def add(self, source: str, symbol: object, target: str, output: object, line: int = 0) -> None:
        if not isinstance(symbol, str):
            raise self._fault(source, f"an input must be a string, not {symbol!r:.40}", line)
        self._check_columns(symbol, self.input_columns, line)
        if isinstance(output, str) and self.kind == "mealy":
            self._check_columns(output, self.output_columns, line)
        elif output is not None:
            wanted = "a string" if self.kind == "mealy" else "on the next state"
            raise self._fault(source, f"the output on {show_symbol(symbol)} must be {wanted}", line)
        step = Transition(self.state(source), symbol, self.state(target), output)
        if self.steps.setdefault((step.source, symbol), step) != step:
            raise self._fault(source, f"it has two transitions on {show_symbol(symbol)}", line)

    def machine(self, initial: str) -> Machine:
        start = self.state(initial)
        signals = self.input_columns, self.output_columns, self.clocking
        machine = Machine.build(self.kind, self.outputs, self.steps.values(), start, *signals)
        if machine.has_cubes:
            cubes: dict[int, list[str]] = {}
            for state, symbol in self.steps:
                cubes.setdefault(state, []).append(symbol)
            for name, state in self.numbers.items():
                if pair := _overlapping(cubes.get(state, ())):
                    raise self._fault(name, f"its inputs {pair[0]} and {pair[1]} overlap", 0)
        return machine

    def _check_columns(self, symbol: str, columns: Sequence[Column], line: int) -> None:
        if columns and not fits_columns(symbol, columns):
            layout = ", ".join(
                show_symbol(name) + (f" ({bits}-bit)" if bits else "") for name, bits in columns
            )
            cause = f"{show_symbol(symbol)} does not fit the columns {layout}"
            raise InputError(cause, self.file, line)

    def _fault(self, state: str, cause: str, line: int) -> InputError:
        return InputError(f"state {show_symbol(state)}: {cause}", self.file, line)


def signals_of(machine: Machine) -> dict[str, Any]:
    """The members of the JSON form that name columns and clocking; other formats embed them."""
    document = replace(machine, state_outputs=(), transitions=()).to_dict()
    return {key: document[key] for key in _SIGNAL_KEYS if key in document}


def _columns(listed: object, file: str) -> list[Column]:
    if isinstance(listed, list) and all(
        isinstance(entry, dict)
        and isinstance(entry.get("name"), str)
        and type(entry.get("bits")) is int
        and 0 <= entry["bits"] <= MAX_BITS
        for entry in listed
    ):
        return [Column(entry["name"], entry["bits"]) for entry in listed]
    raise InputError(
        f'columns must be a list of objects, each with a "name" and 0 to {MAX_BITS:,} "bits"', file
    )


def _clocking(given: object, file: str) -> Clocking | None:
    if given is None:
        return None
    if isinstance(given, dict) and given.keys() <= set(Clocking._fields):
        clocking = Clocking(**given)
        if (
            isinstance(clocking.clock, str)
            and clocking.edge in ("rising", "falling")
            and isinstance(clocking.reset, str | None)
            and clocking.reset_level in ("high", "low")
            and isinstance(clocking.asynchronous, bool)
        ):
            return clocking
    raise InputError(f'"clocking" must be like {json.dumps(Clocking()._asdict())}', file)


def _overlapping(symbols: Iterable[str]) -> tuple[str, str] | None:
    earlier: CubeMap[str] = CubeMap()
    for symbol in symbols:
        cube = parse_cube(symbol.replace(",", ""))
        if met := earlier.meeting(cube):
            return met[0][1], symbol
        earlier.put(cube, symbol)
    return None
