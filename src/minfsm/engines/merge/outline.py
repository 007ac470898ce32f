"""A finished hypothesis, in the form that is priced and rebuilt from."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from minfsm.core.alphabet import UNKNOWN
from minfsm.core.tree import NONE, ROOT
from minfsm.engines.merge.evidence import Evidence


@final
class Outline:
    """States are numbered breadth-first, and transitions are sorted by source and input."""

    def __init__(self, evidence: Evidence) -> None:
        folding = evidence.folding
        self.mealy = folding.mealy
        self.inputs = inputs = folding.inputs
        self.states = states = folding.red_count
        self.initial_output: i64 = UNKNOWN if self.mealy else evidence.output(ROOT)
        self.source = vec[i32]()
        self.input = vec[i32]()
        self.target = vec[i32]()
        # The transition's output in a Mealy machine, and its target's otherwise.
        self.output = vec[i32]()
        # How many steps of the traces take the transition.
        self.traffic = vec[i32]()
        # The transition of each state and input, or NONE.
        self.transition = vec[i32]([NONE] * (states * inputs))
        # Observations that were outvoted, which only noise allows.
        self.outvoted = evidence.outvoted
        # The description length, once it is priced.
        self.length = 0.0
        number = vec[i32]([NONE] * states)
        order = vec[i32]([ROOT] * states)
        number[0] = 0
        found: i64 = 1
        for source in range(states):
            for symbol in range(inputs):
                edge = folding.edge(i64(order[source]), symbol)
                if edge == NONE:
                    continue
                target = folding.find(edge)
                red = i64(folding.red_index[target])
                if number[red] == NONE:
                    number[red] = i32(found)
                    order[found] = i32(target)
                    found += 1
                self.transition[source * inputs + symbol] = i32(len(self.target))
                self.source = append(self.source, i32(source))
                self.input = append(self.input, i32(symbol))
                self.target = append(self.target, number[red])
                output = evidence.output(edge if self.mealy else target)
                self.output = append(self.output, i32(output))
                self.traffic = append(self.traffic, i32(evidence.traffic(edge)))

    def blind_steps(self) -> float:
        """About how many of as many fresh traces would run into an absent transition."""
        visits = vec[i32]([0] * self.states)
        present = vec[i32]([0] * self.states)
        for edge in range(len(self.target)):
            source = i64(self.source[edge])
            visits[source] += self.traffic[edge]
            present[source] += 1
        blind = 0.0
        for state in range(self.states):
            absent = self.inputs - i64(present[state])
            blind += float(i64(visits[state]) * absent) / float(self.inputs)
        return blind
