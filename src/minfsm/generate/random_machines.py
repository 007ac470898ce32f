"""Random machines. Inputs and outputs are named "0", "1" and so on."""

from math import log2

from minfsm.core.kinds import KINDS, Kind, Output
from minfsm.core.machine import Machine, Transition
from minfsm.generate.arguments import (
    MOST_TRANSITIONS,
    check_amount,
    check_kind,
    check_whole,
    stream,
)

_MOST_ABBADINGO_STATES = 100_000


def random_machine(
    states: int, inputs: int = 2, outputs: int = 2, kind: Kind = "mealy", seed: int = 0
) -> Machine:
    """Every next state and output drawn uniformly (Oliveira and Edwards, Appendix A.1).

    States that cannot be reached are dropped, and the rest need not be minimal.
    """
    check_kind(kind, KINDS)
    check_whole("states", states, 1, MOST_TRANSITIONS)
    check_whole("inputs", inputs, 1, MOST_TRANSITIONS)
    check_whole("outputs", outputs, 1, 2 if kind == "dfa" else MOST_TRANSITIONS)
    check_amount(states * inputs, MOST_TRANSITIONS, "transitions")
    draw = stream(seed, "machine").randrange
    transitions = [
        Transition(
            state, str(symbol), draw(states), str(draw(outputs)) if kind == "mealy" else None
        )
        for state in range(states)
        for symbol in range(inputs)
    ]
    state_outputs: list[Output] = [None] * states
    if kind != "mealy":
        name = bool if kind == "dfa" else str
        state_outputs = [name(draw(outputs)) for _ in range(states)]
    return Machine.build(kind, state_outputs, transitions)


def abbadingo_dfa(states: int, seed: int = 0) -> Machine:
    """A binary DFA of about `states` states, drawn as the Abbadingo One targets were.

    Four fifths of a random graph's nodes are reachable, so graphs of 5/4 the size are drawn
    until one has depth 2·log2(states) − 2 and is within a tenth, or one state, of the size.
    """
    check_whole("states", states, 4, _MOST_ABBADINGO_STATES)
    random = stream(seed, "abbadingo")
    nodes, depth = round(states * 5 / 4), round(2 * log2(states) - 2)
    while True:
        targets = random.choices(range(nodes), k=2 * nodes)
        reached, deepest = _size_and_depth(targets)
        if deepest == depth and abs(reached - states) <= max(1, states // 10):
            moves = [Transition(at // 2, str(at % 2), to) for at, to in enumerate(targets)]
            return Machine.build("dfa", random.choices((False, True), k=nodes), moves)


def _size_and_depth(targets: list[int]) -> tuple[int, int]:
    reached, level, depth = {0}, {0}, 0
    while level := {targets[2 * node + bit] for node in level for bit in (0, 1)} - reached:
        reached |= level
        depth += 1
    return len(reached), depth
