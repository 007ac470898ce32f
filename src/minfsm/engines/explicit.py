"""Oliveira and Edwards's explicit algorithm, "mmm" (section 3.2).

The tree's transitions are fitted into a machine. Where the machine has no such transition yet
(Figure 3.4a) a destination is chosen, in breadth-first order and with backtracking. Figure 3.6's
recursion is a stack of those choices here.

Two changes find a wrong choice sooner, and never alter which machine is found. Transitions that
the machine already has (Figure 3.4b) are fitted at once, without waiting for their turn. And the
incompatibility graph is consulted at every fit, for the nodes still to come as well.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64, u64

from minfsm.analysis.bits import bit
from minfsm.analysis.rising import Attempt, Specification, find_smallest_machine
from minfsm.analysis.task import Task, Work
from minfsm.core.alphabet import CLASH, UNKNOWN
from minfsm.core.tree import NONE, ROOT

# Every fit reads a row of the graph, so a larger one costs more than it prunes.
_GRAPH_NODES: Final = 1024
_CLIQUE_BUDGET: Final = 200_000
_FITS_BETWEEN_PAUSES: Final = 20_000
_FITS_PER_MICROSECOND: Final = 20


def run(task: Task) -> Work:
    task.stats["fits"] = 0

    def find_machine(specification: Specification, size: int) -> Attempt:
        fitting = Fitting(specification, size)
        while True:
            fits = fitting.search(_FITS_BETWEEN_PAUSES)
            task.stats["fits"] += fits
            if fitting.complete:
                return fitting.state_of
            if fitting.choices == 0:
                return None
            yield fits // _FITS_PER_MICROSECOND

    return find_smallest_machine(task, find_machine, _GRAPH_NODES, _CLIQUE_BUDGET)


@final
class Fitting:
    """A machine M of at most `size` states and a mapping F, both partly built.

    A transition of the tree goes by the node that it leads to. A move is a state and an input.
    """

    def __init__(self, specification: Specification, size: i64) -> None:
        tree = self.tree = specification.tree
        self.size = size
        self.inputs: i64 = len(tree.inputs.symbols)
        self.order = tree.breadth_first()
        self.barring = Barring(specification, size)

        self.states: i64 = 1
        self.successor = vec[i32]([NONE] * (size * self.inputs))
        # By move in a Mealy machine, and by state otherwise.
        self.output = vec[i32]([UNKNOWN] * (size * self.inputs + size))
        self.state_of = vec[i32]([NONE] * tree.size)

        # The first `fitted` of the queue are fitted; the rest, up to `queued`, are about to be.
        self.queue = vec[i32]([ROOT] * tree.size)
        self.fitted: i64 = 0
        self.queued: i64 = 1
        self.earlier_output = vec[i32]([UNKNOWN] * tree.size)
        # For each move that M lacks, a linked list of the transitions that need it.
        self.first_waiting = vec[i32]([NONE] * (size * self.inputs))
        self.next_waiting = vec[i32]([NONE] * tree.size)

        # For each open choice: its place in `order`, and `fitted` and `states` before it.
        self.choices: i64 = 0
        self.choice_place = vec[i32]([0] * tree.size)
        self.choice_fitted = vec[i32]([0] * tree.size)
        self.choice_states = vec[i32]([0] * tree.size)
        self.fits: i64 = 0
        if self._fit(ROOT, 0, 0) and not self.complete:
            self._open_choice(0)

    @property
    def complete(self) -> bool:
        return self.fitted == self.tree.size

    def search(self, quota: i64) -> i64:
        """FitTransition (Figure 3.6), until success, no choice is left, or `quota` fits."""
        self.fits = 0
        while self.choices > 0 and self.fits < quota:
            choice = self.choices - 1
            place, existing = i64(self.choice_place[choice]), i64(self.choice_states[choice])
            self._undo_to(i64(self.choice_fitted[choice]))
            move = self._move(i64(self.order[place]))
            target = self._next_destination(i64(self.successor[move]), existing)
            self.successor[move] = i32(target)
            self.states = existing + 1 if target == existing else existing
            if target == NONE:
                self.choices -= 1
            elif self._fit_all_that_take(move):
                if self.complete:
                    break
                self._open_choice(place)
        return self.fits

    def _open_choice(self, place: i64) -> None:
        while self.state_of[i64(self.order[place])] != NONE:
            place += 1
        self.choice_place[self.choices] = i32(place)
        self.choice_fitted[self.choices] = i32(self.fitted)
        self.choice_states[self.choices] = i32(self.states)
        self.choices += 1

    def _next_destination(self, tried: i64, existing: i64) -> i64:
        """The most recently added state comes first, and a new state, if allowed, last."""
        if tried == NONE:
            return existing - 1
        if tried == 0:
            return existing if existing < self.size else NONE
        return NONE if tried == existing else tried - 1

    def _fit_all_that_take(self, new_move: i64) -> bool:
        """Fit the transitions that waited for a move, and all that the machine has beyond them."""
        node = i64(self.first_waiting[new_move])
        while node != NONE:
            self._enqueue(node)
            node = i64(self.next_waiting[node])
        while self.fitted < self.queued:
            self.fits += 1
            node = i64(self.queue[self.fitted])
            move = self._move(node)
            if not self._fit(node, move, i64(self.successor[move])):
                return False
        return True

    def _fit(self, node: i64, move: i64, target: i64) -> bool:
        tree = self.tree
        slot = move if tree.mealy else target
        earlier, wanted = i64(self.output[slot]), i64(tree.output[node])
        joined = earlier if earlier == wanted else tree.outputs.join(earlier, wanted)
        if joined == CLASH or not self.barring.admit(target, node):
            return False
        self.earlier_output[node] = i32(earlier)
        self.output[slot] = i32(joined)
        self.state_of[node] = i32(target)
        self.fitted += 1
        child = i64(tree.first_child[node])
        while child != NONE:
            onward = target * self.inputs + i64(tree.input[child])
            if self.successor[onward] != NONE:
                self._enqueue(child)
            else:
                self.next_waiting[child] = self.first_waiting[onward]
                self.first_waiting[onward] = i32(child)
            child = i64(tree.next_sibling[child])
        return True

    def _undo_to(self, fitted: i64) -> None:
        tree = self.tree
        while self.fitted > fitted:
            self.fitted -= 1
            node = i64(self.queue[self.fitted])
            state = i64(self.state_of[node])
            child = i64(tree.first_child[node])
            while child != NONE:
                onward = state * self.inputs + i64(tree.input[child])
                if i64(self.first_waiting[onward]) == child:
                    self.first_waiting[onward] = self.next_waiting[child]
                child = i64(tree.next_sibling[child])
            self.output[self._move(node) if tree.mealy else state] = self.earlier_output[node]
            self.state_of[node] = NONE
            self.barring.dismiss(state, node)
        self.queued = fitted

    def _move(self, node: i64) -> i64:
        source = i64(self.state_of[i64(self.tree.parent[node])])
        return source * self.inputs + i64(self.tree.input[node])

    def _enqueue(self, node: i64) -> None:
        self.queue[self.queued] = i32(node)
        self.queued += 1


@final
class Barring:
    """For each state, the nodes that are incompatible with one mapped to it, as a bit set."""

    def __init__(self, specification: Specification, size: i64) -> None:
        self.size = size
        self.rows = specification.graph.rows
        self.words = specification.graph.words
        self.barred = vec[u64]([0] * (size * self.words))
        # For each node, the bits that it was the first to set.
        self.added = self.rows[:]
        self.graph_node = vec[i32]([NONE] * specification.tree.size)
        for index in range(len(specification.part.nodes)):
            self.graph_node[i64(specification.part.nodes[index])] = i32(index)

    def admit(self, state: i64, node: i64) -> bool:
        """Map the node to the state, unless it is barred or would leave another no state."""
        index, words = i64(self.graph_node[node]), self.words
        if index == NONE:
            return True
        rows, barred, added = self.rows, self.barred, self.added
        if barred[state * words + (index >> 6)] & bit(index):
            return False
        homeless: u64 = 0
        for word in range(words):
            new = rows[index * words + word] & ~barred[state * words + word]
            added[index * words + word] = new
            barred[state * words + word] |= new
            other = self.size - 1
            while new and other >= 0:
                new &= barred[other * words + word]
                other -= 1
            homeless |= new
        if homeless:
            self.dismiss(state, node)
        return not homeless

    def dismiss(self, state: i64, node: i64) -> None:
        index, words = i64(self.graph_node[node]), self.words
        if index != NONE:
            barred, added = self.barred, self.added
            for word in range(words):
                barred[state * words + word] ^= added[index * words + word]
