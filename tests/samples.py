"""Seeded samples, in the oracle's plain form, from hidden random machines."""

import random
from typing import NamedTuple

from minfsm.core.columns import Column
from minfsm.core.traces import Traces

KINDS = ("dfa", "mealy", "moore")


class Sample(NamedTuple):
    kind: str
    data: list
    bits: int

    def traces(self):
        traces = Traces(self.kind, (), [Column("y", self.bits)] if self.bits else ())
        for line, (initial, steps) in enumerate(self.data, 1):
            traces.add_trace(initial, steps, line)
        return traces


def random_sample(seed, kind, states=5, traces=6, length=7):
    """Sizes are drawn up to those given. Some samples hide outputs, and some hide single bits."""
    rng = random.Random(f"{kind} {seed}")
    states = rng.randint((states + 1) // 2, states)
    inputs = "abcdef"[: rng.choice([1, 2, 2, 2, 3, 6])]
    bits = 0 if kind == "dfa" else rng.choice([0, 0, 2])
    if kind == "dfa":
        symbols = [False, True]
    else:
        symbols = ["00", "01", "10", "11"] if bits else list("xyz"[: rng.randint(2, 3)])
    hidden = rng.choice([0, 0.2, 0.5])
    successor = {(s, a): rng.randrange(states) for s in range(states) for a in inputs}
    output = {slot: rng.choice(symbols) for slot in [*successor, *range(states)]}

    def observe(slot):
        if rng.random() < hidden:
            return None
        if bits:
            return "".join("-" if rng.random() < 0.3 else b for b in output[slot])
        return output[slot]

    data = []
    for _ in range(rng.randint((traces + 1) // 2, traces)):
        state, steps = 0, []
        for symbol in rng.choices(inputs, k=rng.randint(length // 3, length)):
            target = successor[state, symbol]
            steps.append((symbol, observe((state, symbol) if kind == "mealy" else target)))
            state = target
        data.append((None if kind == "mealy" else observe(0), steps))
    return Sample(kind, data, bits)
