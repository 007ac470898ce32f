"""Running a machine and writing down what it does, with noise and gaps."""

from typing import Final, final

from librt.random import Random
from librt.vecs import vec
from mypy_extensions import i32, i64

from minfsm.core.alphabet import LABELS, UNKNOWN, Alphabet
from minfsm.core.columns import DONT_CARE
from minfsm.core.kinds import Output
from minfsm.core.machine import Machine
from minfsm.core.traces import RESET, Traces
from minfsm.generate.arguments import check_share, stream

_UNUSED: Final = -1


@final
class Recorder:
    def __init__(self, machine: Machine, seed: int, noise: float, hidden: float) -> None:
        check_share("noise", noise)
        check_share("hidden", hidden)
        self.machine = machine
        self.noise = float(noise)
        self.hidden = float(hidden)
        # Separate streams: the inputs stay the same whatever the noise, and so on.
        self.choices = Random(stream(seed, "inputs").getrandbits(62))
        self.errors = Random(stream(seed, "noise").getrandbits(62))
        self.gaps = Random(stream(seed, "hidden").getrandbits(62))
        self.traces = Traces(machine.kind, machine.input_columns, machine.output_columns)
        self.cubes = machine.has_cubes

        steps = machine.transitions
        self.target = vec[i32]([step.target for step in steps])
        # A state's transitions are those from `first[state]` up to `first[state + 1]`.
        self.first = vec[i32]([0] * (machine.states + 1))
        for step in steps:
            self.first[step.source + 1] += 1
        for state in range(machine.states):
            self.first[state + 1] += self.first[state]
        self.outputs = Alphabet(LABELS if machine.kind == "dfa" else ())
        self.initial_output = self._number(machine.state_outputs[0])
        self.output = vec[i32]([i32(self._number(machine.output_of(step))) for step in steps])
        # Symbols get their codes on first use, so the traces know only those that they hold.
        self.input_code = vec[i32]([_UNUSED] * len(steps))
        self.output_code = vec[i32]([_UNUSED] * len(self.outputs.symbols))

    def walk(self, length: i64) -> None:
        """Record a random walk. It ends early in a state that has no transition."""
        self._begin(self.initial_output)
        state: i64 = 0
        for _ in range(length):
            first, end = i64(self.first[state]), i64(self.first[state + 1])
            if first == end:
                return
            transition = self.choices.randrange(first, end)
            self._step(transition, i64(self.output[transition]))
            state = i64(self.target[transition])

    def count_words(self, max_length: int) -> list[list[int]]:
        """By length limit and state: the non-empty words whose last output is known."""
        counts = [[0] * self.machine.states]
        for _ in range(max_length):
            shorter, longer = counts[-1], [0] * self.machine.states
            for state in range(len(longer)):
                for transition in range(i64(self.first[state]), i64(self.first[state + 1])):
                    longer[state] += self._words_through(transition, shorter)
            counts.append(longer)
        return counts

    def word(self, rank: int, counts: list[list[int]]) -> None:
        """Record the word of this rank in dictionary order; the empty word's rank is -1."""
        self._begin(self.initial_output if rank < 0 else UNKNOWN)
        state: i64 = 0
        left = len(counts) - 1
        while rank >= 0:
            left -= 1
            transition = i64(self.first[state])
            while rank >= (words := self._words_through(transition, counts[left])):
                rank -= words
                transition += 1
            if self.output[transition] != UNKNOWN:
                rank -= 1
            self._step(transition, i64(self.output[transition]) if rank < 0 else UNKNOWN)
            state = i64(self.target[transition])

    def _words_through(self, transition: i64, shorter: list[int]) -> int:
        return shorter[self.target[transition]] + (0 if self.output[transition] == UNKNOWN else 1)

    def _begin(self, output: i64) -> None:
        self.traces.add_row(RESET, self._observe(output), len(self.traces.start) + 1)

    def _step(self, transition: i64, output: i64) -> None:
        code = i64(self.input_code[transition])
        if code == _UNUSED:
            symbol = self.machine.transitions[transition].input
            if self.cubes and DONT_CARE in symbol:
                code = self.traces.inputs.code(self._point_in(symbol))
            else:
                code = self.traces.inputs.code(symbol)
                self.input_code[transition] = i32(code)
        self.traces.add_row(code, self._observe(output), len(self.traces.start))

    def _point_in(self, cube: str) -> str:
        return "".join(["01"[self.choices.randrange(2)] if c == DONT_CARE else c for c in cube])

    def _observe(self, output: i64) -> i64:
        if output == UNKNOWN:
            return UNKNOWN
        outputs = len(self.output_code)
        if self.noise > 0 and outputs > 1 and self.errors.random() < self.noise:
            output = (output + self.errors.randrange(1, outputs)) % outputs
        if self.hidden > 0 and self.gaps.random() < self.hidden:
            return UNKNOWN
        if self.output_code[output] == _UNUSED:
            self.output_code[output] = i32(self.traces.outputs.code(self.outputs.symbols[output]))
        return i64(self.output_code[output])

    def _number(self, output: Output) -> i64:
        if output is None:
            return UNKNOWN
        return self.outputs.code(LABELS[output] if isinstance(output, bool) else output)
