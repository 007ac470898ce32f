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


def evolved_hits(cases: Cases, genes: vec[i32], states: i64, state: vec[i32]) -> i64:
    asked, question, value, weight = cases.asked, cases.question, cases.value, cases.weight
    outputs, questions = states * cases.inputs, cases.questions
    hits: i64 = 0
    for seen in range(len(asked)):
        gene = outputs + i64(state[i64(asked[seen])]) * questions + i64(question[seen])
        hits += weight[seen] * i64(genes[gene] == value[seen])
    return hits


@final
class Majority:
    """For each state and question, the value with the most weight: no output gene does better."""

    def __init__(self, cases: Cases, states: i64, state: vec[i32]) -> None:
        cells, first_cell = len(cases.cell_value), cases.first_cell
        asked, cell, weight = cases.asked, cases.cell, cases.weight
        tally = vec[i64]([0] * (states * cells))
        for seen in range(len(asked)):
            tally[i64(state[i64(asked[seen])]) * cells + i64(cell[seen])] += weight[seen]
        self.hits: i64 = 0
        self.value = vec[i32]([0] * (states * cases.questions))
        for row in range(states):
            for question in range(cases.questions):
                most: i64 = 0
                for answer in range(i64(first_cell[question]), i64(first_cell[question + 1])):
                    if tally[row * cells + answer] > most:
                        most = tally[row * cells + answer]
                        self.value[row * cases.questions + question] = cases.cell_value[answer]
                self.hits += most
