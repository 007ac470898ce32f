"""The machine that users get: immutable, with states numbered breadth-first from 0."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from minfsm.core.clocking import Clocking
from minfsm.core.columns import DONT_CARE, Column, unify
from minfsm.core.errors import InputError
from minfsm.core.kinds import KIND_NAMES, Kind, Output
from minfsm.core.wording import counted, show_symbol

FORMAT_VERSION = 1


class Transition(NamedTuple):
    source: int
    input: str
    target: int
    output: str | None = None


@dataclass(frozen=True, repr=False)
class Machine:
    """A DFA, Mealy or Moore machine. What is absent or None is unknown.

    Make one with `Machine.build`, which numbers the states and sorts the transitions by source
    and input, so that equal machines compare equal.
    """

    kind: Kind
    state_outputs: tuple[Output, ...]
    transitions: tuple[Transition, ...]
    input_columns: tuple[Column, ...] = ()
    output_columns: tuple[Column, ...] = ()
    clocking: Clocking | None = None

    @classmethod
    def build(
        cls,
        kind: Kind,
        state_outputs: Sequence[Output],
        transitions: Iterable[Transition],
        initial: int = 0,
        input_columns: Sequence[Column] = (),
        output_columns: Sequence[Column] = (),
        clocking: Clocking | None = None,
    ) -> "Machine":
        """The part that `initial` reaches, renumbered. `state_outputs` has an entry a state."""
        rows: list[dict[str, Transition]] = [{} for _ in state_outputs]
        for step in transitions:
            if rows[step.source].setdefault(step.input, step) != step:
                raise InputError(
                    f"state {step.source} has two transitions on {show_symbol(step.input)}"
                )
        order, number = [initial], {initial: 0}
        renumbered = []
        for source, state in enumerate(order):
            for symbol, step in sorted(rows[state].items()):
                if step.target not in number:
                    number[step.target] = len(order)
                    order.append(step.target)
                renumbered.append(Transition(source, symbol, number[step.target], step.output))
        outputs = tuple(state_outputs[state] for state in order)
        columns = tuple(input_columns), tuple(output_columns)
        return cls(kind, outputs, tuple(renumbered), *columns, clocking)

    @property
    def states(self) -> int:
        return len(self.state_outputs)

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return tuple(sorted({step.input for step in self.transitions}))

    @cached_property
    def rows(self) -> tuple[dict[str, int], ...]:
        """For each state, the index in `transitions` of its transition on each input."""
        rows: tuple[dict[str, int], ...] = tuple({} for _ in self.state_outputs)
        for index, step in enumerate(self.transitions):
            rows[step.source][step.input] = index
        return rows

    @cached_property
    def has_cubes(self) -> bool:
        """Whether inputs are bits with `-` for either value. A state's cubes never overlap."""
        columns = self.input_columns
        all_bits = bool(columns) and all(column.bits for column in columns)
        return all_bits and any(DONT_CARE in symbol for symbol in self.inputs)

    def transition_index(self, state: int, symbol: str) -> int | None:
        row = self.rows[state]
        if symbol in row or not self.has_cubes:
            return row.get(symbol)
        covering = (cube for cube in row if unify(cube, symbol, self.input_columns) == symbol)
        return next((row[cube] for cube in covering), None)

    def step(self, state: int, symbol: str) -> Transition | None:
        index = self.transition_index(state, symbol)
        return None if index is None else self.transitions[index]

    def output_of(self, step: Transition) -> Output:
        """What is seen on taking a transition: its own output, or its target's."""
        return step.output if self.kind == "mealy" else self.state_outputs[step.target]

    def run(self, inputs: Iterable[str]) -> list[Output]:
        """One output per input, None where unknown. A DFA's is its verdict on that prefix."""
        outputs: list[Output] = []
        state: int | None = 0
        for symbol in inputs:
            step = None if state is None else self.step(state, str(symbol))
            outputs.append(None if step is None else self.output_of(step))
            state = None if step is None else step.target
        return outputs

    def final_output(self, inputs: Iterable[str]) -> Output:
        """The last output: a DFA's verdict on the word, the empty word included."""
        return [self.state_outputs[0], *self.run(inputs)][-1]

    def to_dict(self) -> dict[str, Any]:
        """The saved JSON format."""
        document: dict[str, Any] = {
            "format": "minfsm",
            "version": FORMAT_VERSION,
            "kind": self.kind,
            "initial": 0,
            "states": [{"output": output} for output in self.state_outputs],
            "transitions": [
                {"from": source, "input": symbol, "to": target, "output": output}
                for source, symbol, target, output in self.transitions
            ],
        }
        for key in ("input_columns", "output_columns"):
            if columns := getattr(self, key):
                document[key] = [column._asdict() for column in columns]
        if self.clocking:
            document["clocking"] = self.clocking._asdict()
        return document

    def __repr__(self) -> str:
        return f"<{KIND_NAMES[self.kind]}: {counted(self.states, 'state')}>"

    def _repr_svg_(self) -> str | None:
        from minfsm.formats.picture import notebook_svg

        return notebook_svg(self)
