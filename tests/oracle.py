"""Brute force over plain lists. It shares no code with the package.

A sample is a list of traces, and a trace is `(initial output, [(input, output), ...])` with None
for an unspecified output. With `bits`, outputs are strings such as "1-0".
"""


def observations(kind, sample, bits=0):
    """Every prefix, with the (slot, value) facts that hold of the state that it reaches."""
    facts = {(): set()}

    def observe(prefix, slot, output):
        if output is not None:
            fields = enumerate(output) if bits else [(0, output)]
            facts[prefix] |= {((slot, at), v) for at, v in fields if not (bits and v == "-")}

    for initial, steps in sample:
        prefix = ()
        observe(prefix, None, initial)
        for symbol, output in steps:
            longer = (*prefix, symbol)
            facts.setdefault(longer, set())
            if kind == "mealy":
                observe(prefix, symbol, output)
            else:
                observe(longer, None, output)
            prefix = longer
    return facts


def groupings(kind, sample, size, bits=0):
    """Each way to group the prefixes into at most `size` states, as {prefix: state}."""
    facts = observations(kind, sample, bits)
    prefixes = sorted(facts, key=lambda prefix: (len(prefix), prefix))

    def extend(state_of, successor, known):
        if len(state_of) == len(prefixes):
            yield state_of
            return
        prefix = prefixes[len(state_of)]
        move = (state_of[prefix[:-1]], prefix[-1]) if prefix else None
        used = len(set(state_of.values()))
        for state in [successor[move]] if move in successor else range(min(used + 1, size)):
            learnt = dict(known)
            if all(learnt.setdefault((state, slot), v) == v for slot, v in facts[prefix]):
                yield from extend({**state_of, prefix: state}, {**successor, move: state}, learnt)

    return extend({}, {}, {})


def minimum(kind, sample, bits=0):
    size = 1
    while next(groupings(kind, sample, size, bits), None) is None:
        size += 1
    return size


def fits(document, sample, bits=0):
    """Whether a machine in the saved JSON format has a path for, and agrees with, each trace."""

    def agrees(said, seen):
        if bits and seen is not None:
            return all(b in ("-", a) for a, b in zip(said or "-" * bits, seen, strict=True))
        return seen is None or said == seen

    moves = {(t["from"], t["input"]): t for t in document["transitions"]}
    for initial, steps in sample:
        state = document["initial"]
        if not agrees(document["states"][state]["output"], initial):
            return False
        for symbol, output in steps:
            if (state, symbol) not in moves:
                return False
            move = moves[state, symbol]
            state = move["to"]
            holder = move if document["kind"] == "mealy" else document["states"][state]
            if not agrees(holder["output"], output):
                return False
    return True
