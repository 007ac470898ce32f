"""Implicit simulation (Figure 3.10): every machine in 𝓕 run at once over the rest of the tree.

𝓖 is 𝓕 with one more variable, v, the present state. The figure starts at the root; starting at
the processed nodes, with v equal to their variables, is the same and skips the way there.
"""

from collections.abc import Callable

from minfsm.core.tree import NONE
from minfsm.engines.implicit.diagrams import Function
from minfsm.engines.implicit.mappings import Mappings, Transition

_MOST_REMEMBERED = 20_000


def discard_inconsistent(mappings: Mappings) -> None:
    """Drop the machines that go wrong. On a transition that one lacks it may go anywhere."""
    _simulate(mappings, lambda running, node: _step(mappings, running, node, look_ahead=True))


def finish(mappings: Mappings) -> None:
    """Take in all the remaining transitions, giving variables only to those not covered.

    A covered transition's target is a function of the other variables, so 𝓕 still has one point
    for each valid mapping, however large the tree.
    """
    tree, diagrams, present = mappings.tree, mappings.diagrams, mappings.present
    remembered: dict[tuple[Function, int, int], Function] = {}

    def advance(running: Function, node: int) -> Function:
        key = running, tree.input[node], tree.output[node]
        if node in mappings.preassigned:
            return process(running, node)
        if key in remembered:
            return remembered[key]
        if len(remembered) > _MOST_REMEMBERED:
            remembered.clear()
        if mappings.is_covered(Transition(node, present, mappings.following), running):
            remembered[key] = _step(mappings, running, node, look_ahead=False)
            return remembered[key]
        return process(running, node)

    def process(running: Function, node: int) -> Function:
        remembered.clear()
        parent = tree.parent[node]
        source = mappings.placed[parent] = mappings.variable(parent)
        mappings.valid = diagrams.conjoin(
            diagrams.rename(present, source, running),
            [diagrams.is_allowed(source), *mappings.separations(parent, source)],
        )
        mappings.process(node)
        return _standing_at(mappings, node)

    _simulate(mappings, advance)


def _simulate(mappings: Mappings, advance: Callable[[Function, int], Function]) -> None:
    tree, diagrams = mappings.tree, mappings.diagrams
    for start in list(mappings.placed):
        # Transitions still to take, each with 𝓖 at its source and the 𝓕 that it was made from.
        stack = [(tree.first_child[start], _standing_at(mappings, start), mappings.valid)]
        while stack:
            diagrams.stop_if_cancelled()
            node, running, made_from = stack.pop()
            if node == NONE:
                continue
            stack.append((tree.next_sibling[node], running, made_from))
            if node in mappings.placed:
                continue
            if made_from != mappings.valid:
                running = diagrams.conjoin(running, [mappings.valid])
            running = advance(running, node)
            if tree.first_child[node] == NONE or not running.satisfiable():
                mappings.valid = diagrams.exists(mappings.present, running)
                if not mappings.valid.satisfiable():
                    return
            stack.append((tree.first_child[node], running, mappings.valid))


def _standing_at(mappings: Mappings, node: int) -> Function:
    at_node = mappings.diagrams.equal(mappings.present, mappings.placed[node])
    return mappings.diagrams.conjoin(mappings.valid, [at_node])


def _step(mappings: Mappings, running: Function, node: int, look_ahead: bool) -> Function:
    diagrams, present = mappings.diagrams, mappings.present
    allowed = mappings.allowed(node) if look_ahead else diagrams.every_value
    following = mappings.following._replace(allowed=allowed)
    moved = diagrams.conjoin(
        running, mappings.constraints(Transition(node, present, following), look_ahead)
    )
    return diagrams.rename(following, present, diagrams.exists(present, moved))
