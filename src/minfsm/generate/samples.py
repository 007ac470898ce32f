"""Traces drawn from a machine.

`noise` is the chance that an output is replaced by another of the machine's, and `hidden` the
chance that it is left unspecified. Neither changes the inputs that a seed gives.
"""

from minfsm.analysis.replay import replay
from minfsm.core.errors import InputError
from minfsm.core.machine import Machine
from minfsm.core.traces import Traces
from minfsm.core.wording import counted
from minfsm.generate.arguments import MOST_STEPS, check_amount, check_whole, stream
from minfsm.generate.recorder import Recorder

_LONGEST_WORD = 1_000
_MOST_COUNTING = 20_000_000


def random_walks(
    machine: Machine, count: int, length: int, seed: int = 0, noise: float = 0, hidden: float = 0
) -> Traces:
    """Walks from the initial state, with every output (Oliveira and Edwards, Appendix A.2).

    Each step takes one of the state's transitions, uniformly. A DFA labels every prefix.
    """
    check_whole("count", count, 1, MOST_STEPS)
    check_whole("length", length, 1, MOST_STEPS)
    check_amount(count * length, MOST_STEPS, "steps")
    recorder = Recorder(machine, seed, noise, hidden)
    for _ in range(count):
        recorder.walk(length)
    return recorder.traces


def labelled_words(
    machine: Machine,
    count: int,
    max_length: int,
    seed: int = 0,
    noise: float = 0,
    hidden: float = 0,
) -> Traces:
    """Distinct words with their last output only, in random order.

    They are uniform over all the words up to `max_length` whose last output the machine knows.
    """
    check_whole("count", count, 1, MOST_STEPS)
    check_whole("max_length", max_length, 0, _LONGEST_WORD)
    check_amount(count * max_length, MOST_STEPS, "steps")
    check_amount(len(machine.transitions) * max_length, _MOST_COUNTING, "transitions × length")
    recorder = Recorder(machine, seed, noise, hidden)
    counts = recorder.count_words(max_length)
    first, end = (0 if machine.state_outputs[0] is None else -1), counts[-1][0]
    if count > end - first:
        raise InputError(
            f"the machine labels only {counted(end - first, 'word')} of length up to "
            f"{max_length}, so {count:,} distinct ones cannot be drawn"
        )
    # Floyd's sampling: `Random.sample` takes no range beyond the machine word.
    random = stream(seed, "words")
    drawn: dict[int, None] = {}
    for last in range(end - count, end):
        rank = random.randint(first, last)
        drawn[last if rank in drawn else rank] = None
    ranks = list(drawn)
    random.shuffle(ranks)
    for rank in ranks:
        recorder.word(rank, counts)
    return recorder.traces


def visited_part(machine: Machine, traces: Traces) -> Machine:
    """The machine without the transitions and states that its traces never visit.

    Minimised, it is Appendix A.2's estimate: an upper bound on the traces' smallest machine.
    """
    support = replay(machine, traces).support
    taken = [step for step, count in zip(machine.transitions, support, strict=True) if count]
    return Machine.build(
        machine.kind, machine.state_outputs, taken, 0, machine.input_columns, machine.output_columns
    )
