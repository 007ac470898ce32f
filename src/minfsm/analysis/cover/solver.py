"""Whether a closed cover of a given size exists, as a SAT problem.

Each state of a clique gets a class of its own, as in Abel and Reineke's method. Closure and
agreement on outputs are required only on the input vectors where some earlier candidate failed, so
the formula never depends on how many vectors there are. A refutation on some holds on all.
"""

from collections.abc import Generator, Iterator
from functools import reduce
from itertools import count, zip_longest
from operator import or_

from minfsm.analysis.cover.classes import members, realise
from minfsm.analysis.cubes import Cube
from minfsm.analysis.encoding import Table
from minfsm.core.machine import Machine

MOST_CLAUSES = 20_000_000
# CaDiCaL cannot be interrupted, so it runs for this many conflicts at a time.
_CONFLICTS = 500
_WORK_PER_CONFLICT = 50
_CLAUSES_PER_PAUSE = 2000


class TooManyClausesError(Exception):
    pass


def find_cover(
    table: Table, conflicts: list[int], clique: list[int], size: int, vectors: list[int]
) -> Generator[int, None, Machine | None]:
    """A machine of at most `size` states, or None if there is none.

    `vectors` are the inputs known to matter. It grows, and searches of other sizes share it.
    """
    from pysat.solvers import Cadical195

    formula = _Formula(table, conflicts, clique, size)
    clauses, added, closed_on = formula.covering(), 0, 0
    # The clauses of `apart` are many, so they wait until the search has cost as much as they do.
    patience = sum(len(holds) ** 2 for holds in formula.holds) // 4
    can_strengthen = patience < MOST_CLAUSES // 4
    with Cadical195() as solver:
        # Classes with no needless members are the likeliest to be closed on further vectors.
        solver.configure({"phase": 0})
        while True:
            for clause in clauses:
                solver.add_clause(clause)
                added += 1
                if added % _CLAUSES_PER_PAUSE == 0:
                    if added > MOST_CLAUSES:
                        raise TooManyClausesError
                    yield _CLAUSES_PER_PAUSE
            if closed_on < len(vectors):
                clauses = formula.closure(vectors[closed_on])
                closed_on += 1
                continue
            if can_strengthen and patience < _CONFLICTS * _WORK_PER_CONFLICT:
                clauses, can_strengthen = formula.apart(), False
                continue
            solver.conf_budget(_CONFLICTS)
            satisfiable = solver.solve_limited()
            if satisfiable is None:
                patience -= _CONFLICTS * _WORK_PER_CONFLICT
                yield _CONFLICTS * _WORK_PER_CONFLICT
            elif not satisfiable:
                return None
            else:
                outcome = realise(table, formula.classes(set(solver.get_model())))
                if isinstance(outcome, Machine):
                    return outcome
                vectors += sorted(outcome.difference(vectors))
                yield 5 * len(table.input)


class _Formula:
    def __init__(self, table: Table, conflicts: list[int], clique: list[int], size: int) -> None:
        self.table = table
        self.conflicts = conflicts
        self.clique = clique
        self.variables = count(1)
        self.states = [state for state in range(len(conflicts)) if not table.is_blank(state)]
        barred = [conflicts[state] for state in clique] + [0] * (size - len(clique))
        # `holds[c][s]` says that class c holds state s. It is absent where the clique forbids it.
        self.holds = [
            {state: next(self.variables) for state in self.states if not states >> state & 1}
            for states in barred
        ]

    def classes(self, true: set[int]) -> list[int]:
        return [
            sum(1 << state for state, variable in holds.items() if variable in true)
            for holds in self.holds
        ]

    def covering(self) -> Iterator[list[int]]:
        """Every state is in some class, and a class's states have one output."""
        for holds, state in zip(self.holds, self.clique, strict=False):
            yield [holds[state]]
        for state in self.states:
            yield [holds[state] for holds in self.holds if state in holds]
        yield from self._agreement({state: self.table.state_output[state] for state in self.states})

    def apart(self) -> Iterator[list[int]]:
        """No class holds two states that conflict. This follows from the rest, but slowly."""
        for holds in self.holds:
            earlier = 0
            for state, variable in holds.items():
                for other in members(self.conflicts[state] & earlier):
                    yield [-variable, -holds[other]]
                earlier |= 1 << state

    def _agreement(self, outputs: dict[int, Cube]) -> Iterator[list[int]]:
        """Each class gives one value to each output bit, and its members agree with it."""
        ones = reduce(or_, (value for _, value in outputs.values()), 0)
        zeros = reduce(or_, (care ^ value for care, value in outputs.values()), 0)
        for bit in members(ones & zeros):
            signs = {
                state: 1 if value >> bit & 1 else -1
                for state, (care, value) in outputs.items()
                if care >> bit & 1
            }
            for holds in self.holds:
                is_one = next(self.variables)
                for state in signs.keys() & holds.keys():
                    yield [-holds[state], signs[state] * is_one]

    def closure(self, vector: int) -> Iterator[list[int]]:
        """On this input, each class leads to some class that holds all its successors."""
        table, point = self.table, ((1 << self.table.inputs.width) - 1, vector)
        taken = {s: index for s in self.states for _, index in table.rows[s].meeting(point)}
        yield from self._agreement({state: table.output[index] for state, index in taken.items()})
        successor = {
            state: table.target[index]
            for state, index in taken.items()
            if not table.is_blank(table.target[index])
        }
        for holds, founder in zip_longest(self.holds, self.clique):
            moves = [(holds[state], successor[state]) for state in holds if state in successor]
            targets = {target for _, target in moves}
            if len(targets) <= 1:
                continue
            if founder in successor:
                targets = {successor[founder]}
            options = [there for there in self.holds if not there.keys().isdisjoint(targets)]
            leads_to = [next(self.variables) for _ in options]
            yield leads_to
            for leads, there in zip(leads_to, options, strict=True):
                for member, target in moves:
                    yield [-leads, -member, there[target]] if target in there else [-leads, -member]
