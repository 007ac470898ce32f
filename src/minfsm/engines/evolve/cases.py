"""The traces as fitness cases: flat arrays over the prefix tree, in breadth-first order.

An observation gives a value to a *question* put to one node's state. A DFA or Moore state is
asked for its output, and a Mealy state for its output on each input. Outputs with unspecified
bits or columns are split into fields, each with its own questions. A *cell* is a question with a
value that it was seen to take. Nothing here requires the traces to agree with each other.
"""

import math
from collections.abc import Sequence
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from minfsm.core.alphabet import UNKNOWN, Alphabet
from minfsm.core.columns import from_fields, to_fields
from minfsm.core.errors import InputError
from minfsm.core.growing import build_shape
from minfsm.core.traces import Traces
from minfsm.core.tree import ROOT
from minfsm.core.wording import counted

# Hits are whole numbers of a small unit, so that "fits everything" is an exact comparison.
_WEIGHT_BITS: Final = 30
# Local search weighs traces more coarsely, to keep its counts within a table.
_MOST_VOTES: Final = 16


@final
class Cases:
    def __init__(self, traces: Traces, weights: Sequence[float] | None) -> None:
        tree, node_of_row = build_shape(traces)
        self.tree = tree
        self.nodes: i64 = tree.size
        self.inputs: i64 = max(1, len(tree.inputs.symbols))
        # Nodes are numbered by their place in `order`, where siblings stand together.
        self.order = tree.breadth_first()
        self.place = vec[i32]([0] * tree.size)
        self.parent = vec[i32]([0] * tree.size)
        self.input = vec[i32]([0] * tree.size)
        self.first_child = vec[i32]([0] * (tree.size + 1))
        self._number_nodes()

        # For each field, its values as outputs; for each output, its (field, value) pairs.
        self.values, self.parts = _split_outputs(tree.outputs)
        self.fields: i64 = len(self.values)
        self.questions: i64 = self.fields * (self.inputs if tree.mealy else 1)
        self.cell_question = vec[i32]()
        self.cell_value = vec[i32]()

        # Observations, sorted by the node that is asked; equal ones are added together.
        self.first_observation = vec[i32]([0] * (tree.size + 1))
        self.asked = vec[i32]()
        self.question = vec[i32]()
        self.cell = vec[i32]()
        self.weight = vec[i64]()
        self.votes = vec[i32]()
        # The tree's node whose output the observation is.
        self.labelled = vec[i32]()

        if weights is None:
            weights = [1.0] * len(traces)
        if len(weights) != len(traces):
            raise InputError(
                f"weights has {counted(len(weights), 'number')} for {counted(len(traces), 'trace')}"
            )
        heaviest = max(weights, default=1.0)
        self.unit = math.ldexp(1.0, math.frexp(heaviest)[1] - _WEIGHT_BITS)
        self.vote = max(min(weights, default=1.0), heaviest / _MOST_VOTES)
        self.most_hits: i64 = 0
        self.all_votes: i64 = 0
        self._observe(traces, node_of_row, weights)

    def _number_nodes(self) -> None:
        tree, first_child = self.tree, self.first_child
        first_child[0] = 1
        for place in range(i64(1), self.nodes):
            node = i64(self.order[place])
            self.place[node] = i32(place)
            self.parent[place] = self.place[i64(tree.parent[node])]
            self.input[place] = tree.input[node]
            first_child[i64(self.parent[place]) + 1] += 1
        _accumulate(first_child)

    def _observe(self, traces: Traces, node_of_row: vec[i32], weights: Sequence[float]) -> None:
        tree = self.tree
        span = i64(max([len(values) for values in self.values]))
        answers = self.questions * span
        index_of: dict[int, int] = {}
        summed, votes, labelled = vec[i64](), vec[i32](), vec[i32]()
        for trace in range(len(traces.start)):
            weight = i64(max(1, round(weights[trace] / self.unit)))
            vote = i32(max(1, round(weights[trace] / self.vote)))
            for row in range(i64(traces.start[trace]), traces.end(trace)):
                node = i64(node_of_row[row])
                if traces.output[row] == UNKNOWN or (tree.mealy and node == ROOT):
                    continue
                asked = i64(self.place[i64(tree.parent[node]) if tree.mealy else node])
                first_question = i64(tree.input[node]) * self.fields if tree.mealy else 0
                for field, value in self.parts[traces.output[row]]:
                    key = asked * answers + (first_question + field) * span + value
                    index = i64(index_of.setdefault(key, len(summed)))
                    if index == len(summed):
                        summed, votes = append(summed, 0), append(votes, 0)
                        labelled = append(labelled, i32(node))
                    summed[index] += weight
                    votes[index] += vote
                    self.most_hits += weight
                    self.all_votes += i64(vote)

        cell_of: dict[int, int] = {}
        for answer in sorted({seen % answers for seen in index_of}):
            cell_of[answer] = len(self.cell_value)
            self.cell_value = append(self.cell_value, i32(answer % span))
            self.cell_question = append(self.cell_question, i32(answer // span))
        for seen in sorted(index_of):
            asked, index = seen // answers, index_of[seen]
            self.first_observation[asked + 1] += 1
            self.asked = append(self.asked, i32(asked))
            self.question = append(self.question, i32(seen % answers // span))
            self.cell = append(self.cell, i32(cell_of[seen % answers]))
            self.weight = append(self.weight, summed[index])
            self.votes = append(self.votes, votes[index])
            self.labelled = append(self.labelled, labelled[index])
        _accumulate(self.first_observation)


def _accumulate(counts: vec[i32]) -> None:
    for index in range(i64(1), len(counts)):
        counts[index] += counts[index - 1]


def _split_outputs(outputs: Alphabet) -> tuple[list[list[int]], list[list[tuple[int, int]]]]:
    """Fields that are either wholly known or wholly unknown in each output."""
    count = len(outputs.symbols)
    if not outputs.partial:
        return [list(range(max(1, count)))], [[(0, code)] for code in range(count)]
    rows = [to_fields(symbol, outputs.columns) for symbol in outputs.symbols]
    together: dict[tuple[bool, ...], set[int]] = {}
    for position in range(len(rows[0])):
        known = tuple([row[position] is not None for row in rows])
        together.setdefault(known, set()).add(position)
    values: list[list[int]] = []
    parts: list[list[tuple[int, int]]] = [[] for _ in rows]
    for known, positions in together.items():
        number: dict[int, int] = {}
        for code, row in enumerate(rows):
            if known[code]:
                masked = [text if at in positions else None for at, text in enumerate(row)]
                part = int(outputs.code(from_fields(masked, outputs.columns)))
                parts[code].append((len(values), number.setdefault(part, len(number))))
        values.append(list(number) or [UNKNOWN])
    return values, parts
