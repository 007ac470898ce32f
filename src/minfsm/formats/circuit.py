"""A machine as a block of hardware: ports with safe, distinct names, and rows of bits."""

import json
import re
from typing import NamedTuple

from minfsm.analysis.cubes import Cube, merged_by_label
from minfsm.analysis.encoding import Field, Table
from minfsm.core.clocking import Clocking
from minfsm.core.machine import Machine

TICK = "tick"
"""The one input symbol of a block that has no inputs."""

# What is left cannot end a name, start a comment or call a macro in any format that we write.
_UNSAFE = re.compile(r"[^A-Za-z0-9_$.\[\]-]")
_LONGEST_NAME = 200


class Port(NamedTuple):
    name: str
    width: int
    codes: dict[str, str] | None = None


def safe_name(name: str) -> str:
    return _UNSAFE.sub("_", name[:_LONGEST_NAME]) or "_"


class Circuit:
    def __init__(self, machine: Machine) -> None:
        self.table = Table(machine)
        self.clocking = machine.clocking or Clocking()
        self._taken: set[str] = set()
        has_inputs = machine.inputs != (TICK,) or machine.input_columns
        self.inputs = [self._port(field) for field in self.table.inputs.fields if has_inputs]
        self.outputs = [self._port(field) for field in self.table.outputs.fields]
        self.clock = self.new_name(self.clocking.clock)
        self.reset = None if self.clocking.reset is None else self.new_name(self.clocking.reset)

    def _port(self, field: Field) -> Port:
        return Port(self.new_name(field.name), field.width, field.codes)

    def new_name(self, wanted: str) -> str:
        """The name, with underscores added until it is like no other in the block."""
        name = safe_name(wanted)
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def moves(self, state: int) -> list[tuple[Cube, int, Cube]]:
        """The state's inputs, next states and outputs, with adjacent input cubes merged."""
        table = self.table
        moves = [(table.input[i], (table.target[i], table.output[i])) for i in table.leaving[state]]
        merged = [(cube, target, output) for cube, (target, output) in merged_by_label(moves)]
        return sorted(merged, key=lambda move: move[0][1])

    def legend(self) -> list[str]:
        """A line of printable ASCII for each text that is not its own code."""
        return [
            f"Encoding: {port.name} = {bits} is {json.dumps(text)}"
            for port in self.inputs + self.outputs
            for text, bits in (port.codes or {}).items()
            if text != bits
        ]
