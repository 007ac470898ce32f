"""Whether a closed cover of a given size exists, as a SAT problem.

Each state of a clique gets a class of its own, as in Abel and Reineke's method. Closure is
required only on the input vectors where some earlier candidate failed, so the formula never
depends on how many vectors there are. A refutation with some of the vectors holds with all.
"""

from collections.abc import Generator, Iterator
from itertools import count, zip_longest

from minfsm.analysis.cover.classes import members, realise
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
            solver.conf_budget(_CONFLICTS)
            satisfiable = solver.solve_limited()
            if satisfiable is None:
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
        """Every state is in some class, and no class has two that conflict."""
        for holds, state in zip(self.holds, self.clique, strict=False):
            yield [holds[state]]
        for state in self.states:
            yield [holds[state] for holds in self.holds if state in holds]
        for holds in self.holds:
            earlier = 0
            for state, variable in holds.items():
                for other in members(self.conflicts[state] & earlier):
                    yield [-variable, -holds[other]]
                earlier |= 1 << state

    def closure(self, vector: int) -> Iterator[list[int]]:
        """On this input, each class leads to some class that holds all its successors."""
        table, point = self.table, ((1 << self.table.inputs.width) - 1, vector)
        successor = {
            state: table.target[index]
            for state in self.states
            for _, index in table.rows[state].meeting(point)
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
