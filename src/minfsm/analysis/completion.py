"""Giving a machine the transitions and outputs that no trace showed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypeVar

from minfsm.core.errors import InputError
from minfsm.core.machine import Machine, Transition

T = TypeVar("T")

MOST_TRANSITIONS = 2_000_000
# A guess consults this many states, and compares each on this many inputs.
_MOST_DONORS = 32
_MOST_COMPARED = 32
# A state's say in a guess grows by this factor with each input on which it acts alike.
_LIKENESS = 3.0


def complete(machine: Machine, how: str) -> Machine:
    """Add a transition wherever a state lacks one on an input that the machine knows.

    Only `guess` invents outputs, except that a complete DFA rejects what it does not accept.
    """
    if machine.has_cubes:
        raise InputError("a machine whose inputs hold don't-care bits cannot be completed")
    if machine.states * len(machine.inputs) > MOST_TRANSITIONS:
        raise InputError(f"a completed machine may have at most {MOST_TRANSITIONS:,} transitions")
    outputs, steps = list(machine.state_outputs), list(machine.transitions)
    if how == "guess":
        steps = list(_guessed_transitions(machine))
        if machine.kind != "mealy":
            usual = _commonest(outputs)
            outputs = [usual if output is None else output for output in outputs]
    else:
        sink = _sink(machine)
        rows = [*machine.rows, {}]
        steps += [
            Transition(state, symbol, sink if how == "sink" else state, None)
            for state, row in enumerate(rows)
            for symbol in machine.inputs
            if symbol not in row
        ]
        # `build` drops the extra state unless something leads to it.
        outputs.append(None)
    if machine.kind == "dfa":
        outputs = [bool(output) for output in outputs]
    columns = machine.input_columns, machine.output_columns
    return Machine.build(machine.kind, outputs, steps, 0, *columns, machine.clocking)


def _sink(machine: Machine) -> int:
    """A DFA's rejecting sink if it has one, and otherwise the number of a new state."""
    for state, row in enumerate(machine.rows):
        stays = all(machine.transitions[index].target == state for index in row.values())
        if stays and machine.state_outputs[state] is False:
            return state
    return machine.states


def _guessed_transitions(machine: Machine) -> Iterator[Transition]:
    """Each gap is filled by a vote of the states that have it, the most similar counting most."""
    rows = [{symbol: machine.transitions[at] for symbol, at in row.items()} for row in machine.rows]
    donors: dict[str, list[Transition]] = {symbol: [] for symbol in machine.inputs}
    for known in machine.transitions:
        if len(donors[known.input]) < _MOST_DONORS:
            donors[known.input].append(known)
    usual = {symbol: _commonest([step.output for step in donors[symbol]]) for symbol in donors}
    for state, row in enumerate(rows):
        weights: dict[int, float] = {}
        for symbol in machine.inputs:
            step = row.get(symbol)
            if step is None:
                votes: dict[tuple[int, str | None], float] = {}
                for donor in donors[symbol]:
                    if donor.source not in weights:
                        weights[donor.source] = _likeness(row, rows[donor.source])
                    choice = state if donor.target == donor.source else donor.target, donor.output
                    votes[choice] = votes.get(choice, 0.0) + weights[donor.source]
                target, output = max(votes, key=votes.__getitem__)
                step = Transition(state, symbol, target, output)
            yield step if step.output is not None else step._replace(output=usual[symbol])


def _likeness(row: dict[str, Transition], other: dict[str, Transition]) -> float:
    score = 0
    for symbol, step in list(row.items())[:_MOST_COMPARED]:
        if twin := other.get(symbol):
            both_stay = step.target == step.source and twin.target == twin.source
            score += step.target == twin.target or both_stay
            score += 1 if step.output == twin.output else -2
    return _LIKENESS**score


def _commonest(outputs: Sequence[T | None]) -> T | None:
    known = Counter(output for output in outputs if output is not None)
    return max(known, key=known.__getitem__, default=None)
