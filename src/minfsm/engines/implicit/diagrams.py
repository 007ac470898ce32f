"""Multi-valued decision diagrams (section 3.3.1), as oxidd's binary ones over encoded values."""

from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError
from functools import reduce
from operator import and_, or_
from threading import Event
from typing import NamedTuple

from oxidd.bcdd import BCDDFunction as Function
from oxidd.bcdd import BCDDManager
from oxidd.util import DDMemoryError

__all__ = ["Diagrams", "Function", "Variable"]

# A node with its share of the unique table and of the cache, as measured on a full manager.
_BYTES_PER_NODE = 48
_LEAST_GARBAGE = 200_000
_LEAST_CLUSTER = 50


class Variable(NamedTuple):
    bits: tuple[Function, ...]
    """Most significant first. They are constants if only one value is allowed."""
    allowed: int
    """The values that it may take, as a bit set."""


class Diagrams:
    def __init__(self, values: int, memory_mb: int, cache_entries: int, cancelled: Event) -> None:
        capacity = memory_mb * 10**6 // _BYTES_PER_NODE
        self._manager = BCDDManager(capacity, min(cache_entries, capacity // 8), 1)
        self._cancelled = cancelled
        self._capacity = capacity
        self._collect_above = min(_LEAST_GARBAGE, capacity // 2)
        self.true, self.false = self._manager.true(), self._manager.false()
        self.width = max(1, (values - 1).bit_length())
        self.every_value = (1 << values) - 1
        self.peak_nodes = 0

    def variable(self, allowed: int) -> Variable:
        """A new variable, last in the order."""
        if allowed.bit_count() == 1:
            return self.constant(allowed.bit_length() - 1)
        return self.free_variable()._replace(allowed=allowed)

    def free_variable(self) -> Variable:
        bits = map(self._manager.var, self._manager.add_vars(self.width))
        return Variable(tuple(bits), self.every_value)

    def constant(self, value: int) -> Variable:
        digits = f"{value:0{self.width}b}"
        return Variable(tuple(self.true if d == "1" else self.false for d in digits), 1 << value)

    def equal(self, first: Variable, second: Variable) -> Function:
        """Right wherever both variables have allowed values."""
        if not first.allowed & second.allowed:
            return self.false
        return reduce(and_, map(Function.equiv, first.bits, second.bits))

    def is_allowed(self, variable: Variable) -> Function:
        allowed = variable.allowed
        values = (value for value in range(allowed.bit_length()) if allowed >> value & 1)
        return reduce(or_, (self.equal(variable, self.constant(v)) for v in values), self.false)

    def conjoin(self, function: Function, constraints: Iterable[Function]) -> Function:
        """The conjunction. Constraints go in clusters, for each pass visits the whole function."""
        largest_cluster = max(_LEAST_CLUSTER, self.size(function) // 10)
        cluster = self.true
        for constraint in constraints:
            self.stop_if_cancelled()
            if not constraint.valid():
                cluster = self._apply(and_, cluster, constraint)
                if cluster.node_count() > largest_cluster:
                    function, cluster = self._apply(and_, function, cluster), self.true
                    if not function.satisfiable():
                        break
        return self._apply(and_, function, cluster)

    def exists(self, variable: Variable, function: Function) -> Function:
        return self._apply(Function.exists, function, reduce(and_, variable.bits))

    def rename(self, old: Variable, new: Variable, function: Function) -> Function:
        return self.exists(old, self._apply(and_, function, self.equal(old, new)))

    def size(self, function: Function) -> int:
        nodes = function.node_count()
        self.peak_nodes = max(self.peak_nodes, nodes)
        return nodes

    def count(self, function: Function, variables: Iterable[Variable]) -> int:
        """The points at which the function, which depends on only these variables, is 1."""
        used = sum(self.width for variable in variables if variable.allowed.bit_count() != 1)
        every = self._manager.num_vars()
        return function.sat_count(every) >> (every - used)

    def pick(self, function: Function) -> Callable[[Variable], int]:
        """The variables' values at one point where the function is 1."""
        point = function.pick_cube() or []

        def digit(bit: Function) -> str:
            index = bit.node_var()
            return "1" if (bit.valid() if index is None else point[index]) else "0"

        return lambda variable: int("".join(map(digit, variable.bits)), 2)

    def stop_if_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise CancelledError

    def _apply(
        self, operation: Callable[[Function, Function], Function], first: Function, second: Function
    ) -> Function:
        if self._manager.approx_num_inner_nodes() > self._collect_above:
            self._collect()
        try:
            return operation(first, second)
        except DDMemoryError:
            self._collect()
            return operation(first, second)

    def _collect(self) -> None:
        self._manager.gc()
        live = self._manager.num_inner_nodes()
        self._collect_above = min(3 * live + _LEAST_GARBAGE, (live + self._capacity) // 2)
