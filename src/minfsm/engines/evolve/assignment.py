"""Every node's state under one next-state table, kept up to date as single genes change.

Its score is the log-likelihood of the observations when each state answers with the frequencies
that it has seen. Like the hits, that is at its highest just when everything fits, but it also
rewards a change that has yet to turn a majority.
"""

import math
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from minfsm.engines.evolve.cases import Cases
from minfsm.engines.evolve.fitness import walk

# Scores are in fixed point, so that ties are exact.
NAT: Final = 1 << 20
HOPELESS: Final = -(1 << 62)
# The gene that names the initial state.
START: Final = -1

_MOST_TABULATED: Final = 1 << 20


def _n_log_n(count: i64) -> i64:
    return i64(int(float(count) * math.log(float(count)) * NAT)) if count else 0


@final
class Assignment:
    def __init__(self, cases: Cases, states: i64) -> None:
        self.cases = cases
        self.states = states
        self.cells: i64 = len(cases.cell_value)
        self.genes = vec[i32]()
        self.state = vec[i32]([0] * cases.nodes)
        self.horizon: i64 = 0
        # Nodes in each state, and votes in each of its cells and questions.
        self.visits = vec[i32]()
        self.in_cell = vec[i32]()
        self.in_question = vec[i32]()
        # What a visited state takes off the score.
        self.state_cost: i64 = 0
        self.n_log_n = vec[i64](
            [_n_log_n(count) for count in range(min(cases.all_votes + 1, _MOST_TABULATED))]
        )
        self.entered_by = vec[vec[i32]]([vec[i32]() for _ in range(cases.inputs)])
        for node in range(i64(1), cases.nodes):
            symbol = i64(cases.input[node])
            self.entered_by[symbol] = append(self.entered_by[symbol], i32(node))
        # The gene in focus, its value, and the nodes that it leads to, shallowest first.
        self.gene: i64 = START
        self.target: i64 = 0
        self.users = vec[i32]([0] * cases.nodes)
        self.user_count: i64 = 0
        # The nodes that the last `redirect` moved, and from where. None moves twice.
        self.moved = vec[i32]([0] * cases.nodes)
        self.moved_from = vec[i32]([0] * cases.nodes)
        self.moves: i64 = 0
        # Nodes handled, ever.
        self.work: i64 = 0

    def load(self, genes: vec[i32]) -> None:
        self.genes = genes
        self.state[0] = 0
        self.look_to(self.cases.nodes)

    def look_to(self, horizon: i64) -> None:
        """Score only this many nodes, the shallowest."""
        cases = self.cases
        self.horizon = horizon
        walk(cases, self.genes, self.state, horizon)
        self.visits = vec[i32]([0] * self.states)
        self.in_cell = vec[i32]([0] * (self.states * self.cells))
        self.in_question = vec[i32]([0] * (self.states * cases.questions))
        for node in range(horizon):
            self.visits[i64(self.state[node])] += 1
        for seen in range(i64(cases.first_observation[horizon])):
            row = i64(self.state[i64(cases.asked[seen])])
            self.in_cell[row * self.cells + i64(cases.cell[seen])] += cases.votes[seen]
            self.in_question[row * cases.questions + i64(cases.question[seen])] += cases.votes[seen]
        self.work += horizon // 2

    def focus(self, gene: i64) -> bool:
        """Choose the gene that `redirect` changes. False if no trace uses it."""
        state, users, parent = self.state, self.users, self.cases.parent
        self.gene = gene
        if gene == START:
            self.target, self.user_count, users[0] = i64(state[0]), 1, 0
            return True
        source = gene // self.cases.inputs
        if not self.visits[source]:
            return False
        candidates = self.entered_by[gene % self.cases.inputs]
        count: i64 = 0
        horizon = i32(self.horizon)
        for node in candidates:
            if node >= horizon:
                break
            users[count] = node
            count += i64(i64(state[i64(parent[i64(node)])]) == source)
        self.target, self.user_count = i64(self.genes[gene]), count
        self.work += self.horizon // (8 * self.cases.inputs)
        return count > 0

    def redirect(self, target: i64, floor: i64) -> i64:
        """Change the gene and return the gain, or stop as HOPELESS once it is below the floor.

        A change spreads down the tree only until a node's state comes out as it was.
        """
        cases, genes, state, moved = self.cases, self.genes, self.state, self.moved
        first_child, symbol, inputs = cases.first_child, cases.input, cases.inputs
        if self.gene != START:
            genes[self.gene] = i32(target)
        self.moves = 0
        spread: i64 = 0
        gain: i64 = 0
        for index in range(self.user_count):
            node = i64(self.users[index])
            # The change may have reached this user already, or taken its parent elsewhere.
            if (
                node
                and i64(state[i64(cases.parent[node])]) * inputs + i64(symbol[node]) != self.gene
            ):
                continue
            if i64(state[node]) != target:
                gain += self._move(node, target)
            while spread < self.moves:
                node = i64(moved[spread])
                spread += 1
                row = i64(state[node]) * inputs
                for child in range(
                    i64(first_child[node]), min(i64(first_child[node + 1]), self.horizon)
                ):
                    following = genes[row + i64(symbol[child])]
                    if following != state[child]:
                        gain += self._move(child, i64(following))
                if gain < floor:
                    self.work += self.moves + 2
                    return HOPELESS
        self.work += self.moves + 2
        return gain

    def undo(self) -> None:
        """Take back the last `redirect`."""
        cases, state, visits = self.cases, self.state, self.visits
        first, cell, question, votes = (
            cases.first_observation,
            cases.cell,
            cases.question,
            cases.votes,
        )
        in_cell, in_question = self.in_cell, self.in_question
        cells, questions = self.cells, cases.questions
        if self.gene != START:
            self.genes[self.gene] = i32(self.target)
        for index in range(self.moves):
            node = i64(self.moved[index])
            old, new = i64(state[node]), i64(self.moved_from[index])
            state[node] = i32(new)
            visits[old] -= 1
            visits[new] += 1
            for seen in range(i64(first[node]), i64(first[node + 1])):
                in_cell[old * cells + i64(cell[seen])] -= votes[seen]
                in_cell[new * cells + i64(cell[seen])] += votes[seen]
                in_question[old * questions + i64(question[seen])] -= votes[seen]
                in_question[new * questions + i64(question[seen])] += votes[seen]

    def _move(self, node: i64, new: i64) -> i64:
        cases, cells, questions = self.cases, self.cells, self.cases.questions
        old = i64(self.state[node])
        self.state[node] = i32(new)
        self.moved[self.moves] = i32(node)
        self.moved_from[self.moves] = i32(old)
        self.moves += 1
        self.visits[old] -= 1
        self.visits[new] += 1
        gain = self.state_cost * (i64(self.visits[old] == 0) - i64(self.visits[new] == 1))
        for seen in range(
            i64(cases.first_observation[node]), i64(cases.first_observation[node + 1])
        ):
            cell, question = i64(cases.cell[seen]), i64(cases.question[seen])
            votes = i64(cases.votes[seen])
            gain += self._shift(self.in_cell, old * cells + cell, new * cells + cell, votes)
            gain -= self._shift(
                self.in_question, old * questions + question, new * questions + question, votes
            )
        return gain

    def _shift(self, counts: vec[i32], source: i64, target: i64, votes: i64) -> i64:
        """Move votes between two counts, and return the change in the sum of n log n."""
        less, more = i64(counts[source]) - votes, i64(counts[target]) + votes
        counts[source], counts[target] = i32(less), i32(more)
        table = self.n_log_n
        if less + more < len(table):
            return table[less] - table[less + votes] + table[more] - table[more - votes]
        return _n_log_n(less) - _n_log_n(less + votes) + _n_log_n(more) - _n_log_n(more - votes)
