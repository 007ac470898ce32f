"""Implicit simulation (Figure 3.10): every machine in F run at once over the rest of the tree.

The figure's G, `running` here, is F with one more variable: v, the present state. The figure
starts at the root; starting at each placed node, with v equal to its variable, skips the way there.
"""

from collections.abc import Callable, Container
from functools import partial

from minfsm.engines.implicit.diagrams import Function
from minfsm.engines.implicit.mappings import Mappings, Transition, children

_MOST_REMEMBERED = 20_000


def discard_inconsistent(mappings: Mappings) -> None:
    """Drop the machines that go wrong. One that lacks a transition may go to any allowed state.

    This only saves work, so on a large tree it stays within the incompatibility graph.
    """
    mappings.simulations += 1
    _simulate(mappings, partial(_step, mappings, look_ahead=True), mappings.graph_node)


def finish(mappings: Mappings) -> None:
    """Take in all the remaining transitions, giving variables only to those not covered.

    A covered transition's target is a function of the other variables, so F still has one point
    for each valid mapping, however large the tree.
    """
    tree, present = mappings.tree, mappings.present
    remembered: dict[tuple[Function, int, int], Function] = {}

    def advance(running: Function, node: int) -> Function:
        key = running, tree.input[node], tree.output[node]
        if node not in mappings.placed:
            if key in remembered:
                return remembered[key]
            if len(remembered) > _MOST_REMEMBERED:
                remembered.clear()
            if mappings.is_covered(Transition(node, present, mappings.following), running):
                remembered[key] = _step(mappings, running, node, look_ahead=False)
                return remembered[key]
        remembered.clear()
        mappings.place(tree.parent[node], running)
        mappings.process(node)
        return _standing_at(mappings, node)

    _simulate(mappings, advance, range(tree.size))


def _simulate(
    mappings: Mappings, advance: Callable[[Function, int], Function], reach: Container[int]
) -> None:
    tree, diagrams = mappings.tree, mappings.diagrams
    starts = dict(mappings.placed)
    for start in starts:
        # Transitions still to take, each with G at its source and the F that G was made from.
        ahead = [n for n in children(tree, start) if n in reach and n not in mappings.processed]
        stack = [(node, _standing_at(mappings, start), mappings.valid) for node in ahead]
        while stack:
            diagrams.stop_if_cancelled()
            node, running, made_from = stack.pop()
            if made_from != mappings.valid:
                running = diagrams.conjoin(running, [mappings.valid])
            running = advance(running, node)
            ahead = [child for child in children(tree, node) if child in reach]
            if ahead and node not in starts and running.satisfiable():
                stack += [(child, running, mappings.valid) for child in ahead]
            else:
                mappings.valid = diagrams.exists(mappings.present, running)
                if not mappings.valid.satisfiable():
                    return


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
