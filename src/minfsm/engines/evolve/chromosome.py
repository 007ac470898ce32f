"""The state-based chromosome (section 3.2) and the operators that its grammar allows.

    <machine> := <row> for each state
    <row>     := <next state> for each input, and <output> for each question

Every machine has the same syntax tree, so a chromosome is only its leaves: the table of next
states, then the table of outputs, which is empty when outputs are derived. State 0 is initial.
"""

from typing import final

from librt.random import Random
from librt.vecs import append, vec
from mypy_extensions import i32, i64

from minfsm.engines.evolve.cases import Cases


def similarity(first: vec[i32], second: vec[i32], genes: i64) -> float:
    """The paper's Sf over the leading genes: the share of them that are equal."""
    equal: i64 = 0
    for gene in range(genes):
        equal += i64(first[gene] == second[gene])
    return float(equal) / float(genes)


@final
class Grammar:
    def __init__(self, cases: Cases, states: i64, with_outputs: bool, random: Random) -> None:
        self.random = random
        self.states = states
        self.inputs = cases.inputs
        self.fields = cases.fields
        self.mealy = cases.tree.mealy
        self.questions: i64 = cases.questions if with_outputs else 0
        self.transitions: i64 = states * cases.inputs
        self.length: i64 = self.transitions + states * self.questions
        self.choices = vec[i64]([len(values) for values in cases.values])

    def random_chromosome(self) -> vec[i32]:
        genes = vec[i32]([0] * self.length)
        for gene in range(self.length):
            genes[gene] = self._random_leaf(gene)
        return genes

    def resized(self, genes: vec[i32], states: i64) -> vec[i32]:
        """A chromosome of another number of states in this grammar, the gaps filled at random."""
        copy = self.random_chromosome()
        kept = min(states, self.states)
        for gene in range(kept * self.inputs):
            if i64(genes[gene]) < self.states:
                copy[gene] = genes[gene]
        for output in range(kept * self.questions):
            copy[self.transitions + output] = genes[states * self.inputs + output]
        return copy

    def swap_subtrees(self, first: vec[i32], second: vec[i32]) -> None:
        """Exchange a random subtree of the first for any of the second with the same symbol."""
        random = self.random
        node = random.randrange(self.length + self.states + 1)
        if node < self.transitions:
            _swap(first, node, second, random.randrange(self.transitions), 1)
        elif node < self.length:
            slot = random.randrange((self.length - self.transitions) // self.fields)
            other = self.transitions + slot * self.fields + self._field(node)
            _swap(first, node, second, other, 1)
        elif node < self.length + self.states:
            row, other = node - self.length, random.randrange(self.states)
            _swap(first, row * self.inputs, second, other * self.inputs, self.inputs)
            _swap(first, self._outputs(row), second, self._outputs(other), self.questions)
        else:
            _swap(first, 0, second, 0, self.length)

    def swap_tails(self, first: vec[i32], second: vec[i32]) -> None:
        """Exchange all that follows a cut between two transitions. Two cuts swap a segment."""
        cut = self.random.randrange(self.transitions + 1)
        _swap(first, cut, second, cut, self.transitions - cut)
        if self.questions:
            slots = cut if self.mealy else cut // self.inputs
            cut = self.transitions + slots * self.fields
            _swap(first, cut, second, cut, self.length - cut)

    def mutate(self, genes: vec[i32], points: i64) -> None:
        """Cross with a random tree, which is then thrown away."""
        temporary = self.random_chromosome()
        for _ in range(points):
            self.swap_subtrees(genes, temporary)

    def reachable(self, genes: vec[i32], start: i64) -> vec[i32]:
        """The states that can be reached, in breadth-first order."""
        seen = vec[bool]([False] * self.states)
        seen[start] = True
        order = vec[i32]([i32(start)])
        done: i64 = 0
        while done < len(order):
            row = i64(order[done]) * self.inputs
            for gene in range(row, row + self.inputs):
                if not seen[i64(genes[gene])]:
                    seen[i64(genes[gene])] = True
                    order = append(order, genes[gene])
            done += 1
        return order

    def _outputs(self, state: i64) -> i64:
        return self.transitions + state * self.questions

    def _field(self, gene: i64) -> i64:
        return (gene - self.transitions) % self.fields

    def _random_leaf(self, gene: i64) -> i32:
        choices = self.states if gene < self.transitions else self.choices[self._field(gene)]
        return i32(self.random.randrange(choices))


def _swap(first: vec[i32], here: i64, second: vec[i32], there: i64, count: i64) -> None:
    for offset in range(count):
        leaf = first[here + offset]
        first[here + offset] = second[there + offset]
        second[there + offset] = leaf
