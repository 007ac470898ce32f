"""Random machines with gaps, cubes and don't-care bits, and brute force over their minterms."""

import itertools
import random

from minfsm.core.columns import Column
from minfsm.core.machine import Machine, Transition

BITS = 3
VECTORS = ["".join(bits) for bits in itertools.product("01", repeat=BITS)]


def random_cubes(rng, cube="-" * BITS):
    """Disjoint cubes that fill the cube."""
    free = [at for at, bit in enumerate(cube) if bit == "-"]
    if not free or rng.random() < 0.4:
        return [cube]
    at = rng.choice(free)
    return [part for bit in "01" for part in random_cubes(rng, cube[:at] + bit + cube[at + 1 :])]


def random_table(seed, kind, states=5, gaps=0.3, cubes=True):
    rng = random.Random(f"{kind} {seed}")

    def output():
        if rng.random() < gaps:
            return None
        if kind == "dfa":
            return rng.random() < 0.5
        return "".join("-" if rng.random() < gaps else rng.choice("001") for _ in range(2))

    transitions = [
        Transition(state, symbol, rng.randrange(states), output() if kind == "mealy" else None)
        for state in range(states)
        for symbol in (random_cubes(rng) if cubes else "ab")
        if rng.random() >= gaps / 2
    ]
    return Machine.build(
        kind,
        [None if kind == "mealy" else output() for _ in range(states)],
        transitions,
        input_columns=[Column("x", BITS)] if cubes else (),
        output_columns=() if kind == "dfa" else [Column("y", 2)],
    )


def letters(machine):
    return VECTORS if machine.input_columns else "ab"


def facts(output):
    """What an output says, as a set of (position, value)."""
    if isinstance(output, bool):
        return {(0, output)}
    return {(at, bit) for at, bit in enumerate(output or "") if bit != "-"}


def clash(*outputs):
    said = set().union(*map(facts, outputs))
    return len(said) > len(dict(said))


def shortest_lengths(first, second):
    """The length of a shortest input with a difference, or that only one machine knows."""
    found = {}

    def observe(length, ours, theirs):
        if clash(ours, theirs):
            found.setdefault("difference", length)
        if facts(ours) - facts(theirs):
            found.setdefault("only_first_knows", length)
        if facts(theirs) - facts(ours):
            found.setdefault("only_second_knows", length)

    def take(machine, state, symbol):
        step = None if state is None else machine.step(state, symbol)
        return (step.target, machine.output_of(step)) if step else (None, None)

    observe(0, first.state_outputs[0], second.state_outputs[0])
    queue, depth = [(0, 0)], {(0, 0): 0}
    for pair in queue:
        for symbol in letters(first):
            ours, theirs = take(first, pair[0], symbol), take(second, pair[1], symbol)
            observe(depth[pair] + 1, ours[1], theirs[1])
            if (following := (ours[0], theirs[0])) not in depth:
                depth[following] = depth[pair] + 1
                queue.append(following)
    return {"difference": found["difference"]} if "difference" in found else found


def smallest_closed_cover(machine):
    """Try every set of states for each set that the cover must still hold."""
    steps = [[machine.step(state, a) for a in letters(machine)] for state in range(machine.states)]
    implied = {}
    for size in range(1, machine.states + 1):
        for group in itertools.combinations(range(machine.states), size):
            columns = [
                [s for s in column if s] for column in zip(*(steps[m] for m in group), strict=True)
            ]
            if not clash(*(machine.state_outputs[member] for member in group)) and not any(
                clash(*(step.output for step in column)) for column in columns
            ):
                implied[frozenset(group)] = {frozenset(s.target for s in c) for c in columns}

    def extends(cover, room):
        needed = {frozenset([0])}.union(*(implied[group] for group in cover))
        unmet = [part for part in needed if not any(part <= group for group in cover)]
        if not (unmet and room):
            return not unmet
        part = max(unmet, key=len)
        return any(extends([*cover, group], room - 1) for group in implied if part <= group)

    return next(size for size in itertools.count(1) if extends([], size))
