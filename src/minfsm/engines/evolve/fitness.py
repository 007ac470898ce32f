"""Weighted output hits (equation 1), with outputs that are evolved or derived from the data."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i32, i64

from minfsm.engines.evolve.cases import Cases


def walk(cases: Cases, genes: vec[i32], state: vec[i32], nodes: i64) -> None:
    """Find the first nodes' states from the root's.

    Neighbours in breadth-first order seldom depend on each other, so the processor overlaps them.
    """
    parent, symbol, inputs = cases.parent, cases.input, cases.inputs
    for node in range(i64(1), nodes):
        state[node] = genes[i64(state[i64(parent[node])]) * inputs + i64(symbol[node])]


@final
class Tally:
    """The weight in each cell of each state. Chromosomes with the same next states share one."""

    def __init__(self, cases: Cases, genes: vec[i32], states: i64, state: vec[i32]) -> None:
        """Leaves each node's state in `state`."""
        walk(cases, genes, state, cases.nodes)
        cells, asked, cell, weight = len(cases.cell_value), cases.asked, cases.cell, cases.weight
        in_cell = vec[i64]([0] * (states * cells))
        for seen in range(len(asked)):
            in_cell[i64(state[i64(asked[seen])]) * cells + i64(cell[seen])] += weight[seen]
        self.cases = cases
        self.states = states
        self.in_cell = in_cell

    def hits(self, genes: vec[i32], first_output: i64) -> i64:
        """The fitness with the output genes that start at this place."""
        cases, in_cell = self.cases, self.in_cell
        question, value, cells = cases.cell_question, cases.cell_value, len(cases.cell_value)
        hits: i64 = 0
        for row in range(self.states):
            outputs = first_output + row * cases.questions
            for cell in range(cells):
                answer = genes[outputs + i64(question[cell])]
                hits += in_cell[row * cells + cell] * i64(answer == value[cell])
        return hits

    def majority(self) -> vec[i32]:
        """The output genes with the most hits: for each state and question, the heaviest value."""
        cases, cells = self.cases, len(self.cases.cell_value)
        outputs = vec[i32]([0] * (self.states * cases.questions))
        most = vec[i64]([0] * len(outputs))
        for row in range(self.states):
            for cell in range(cells):
                gene = row * cases.questions + i64(cases.cell_question[cell])
                if self.in_cell[row * cells + cell] > most[gene]:
                    most[gene] = self.in_cell[row * cells + cell]
                    outputs[gene] = cases.cell_value[cell]
        return outputs
