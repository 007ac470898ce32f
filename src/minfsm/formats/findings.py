"""What a result says besides its machine, in the words that summary, picture and report share."""

from minfsm.core.columns import Column
from minfsm.core.errors import place
from minfsm.core.machine import Machine
from minfsm.core.result import Mismatch, Result
from minfsm.core.traces import Traces
from minfsm.core.wording import counted, show_output, show_share, show_symbol

_FILES_NAMED = 3
_COLUMNS_NAMED = 12


def what_was_read(traces: Traces) -> str:
    files = [file for file in dict.fromkeys(traces.files) if file]
    source = (
        printable(", ".join(files)) if len(files) <= _FILES_NAMED else counted(len(files), "file")
    )
    amounts = [counted(traces.steps, "step"), counted(len(traces.inputs), "input")]
    if traces.kind != "dfa":
        amounts.append(counted(len(traces.outputs), "output"))
    items = counted(len(traces), "word" if traces.kind == "dfa" else "trace")
    return f"Read {items}{' from ' + source if source else ''}: {', '.join(amounts)}."


def findings(result: Result) -> list[str]:
    """A sentence or two for each thing that the result knows."""
    found = [*result.notes, _one_state(result), _support(result)]
    if result.noise_rate is not None:
        found.append(
            f"Noise rate {show_share(result.noise_rate)}, with "
            f"{counted(result.mismatches, 'suspect observation')}."
        )
    if (holdout := result.holdout) is not None:
        found.append(
            f"Accuracy {show_share(holdout.accuracy)} on "
            f"{counted(holdout.traces, 'held-out trace')}: "
            f"{holdout.mismatches:,} wrong and {holdout.unknowns:,} unknown "
            f"of {counted(holdout.observations, 'observation')}."
        )
    found.append(_alternatives(result))
    return [sentence for sentence in found if sentence]


def column_legend(machine: Machine) -> list[str]:
    """How to read symbols that combine columns or signals."""
    sides = (("Inputs", machine.input_columns), ("Outputs", machine.output_columns))
    return [
        f"{side} are {','.join(map(_show_column, columns[:_COLUMNS_NAMED]))}"
        f"{',...' if len(columns) > _COLUMNS_NAMED else ''}."
        for side, columns in sides
        if len(columns) > 1 or any(column.bits for column in columns)
    ]


def describe_suspect(suspect: Mismatch) -> str:
    return (
        f"{printable(place(suspect.file, suspect.line))}, step {suspect.step:,}: saw "
        f"{clip(show_output(suspect.seen))}, expected {clip(show_output(suspect.expected))}"
    )


def clip(text: str, width: int = 40) -> str:
    """Shorten in the middle, since long symbols tend to differ at their ends."""
    if len(text) <= width:
        return text
    tail = (width - 3) // 2
    return f"{text[: width - 3 - tail]}...{text[-tail:]}"


def printable(text: str) -> str:
    """With escapes for what could steer a terminal or is not allowed in XML."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _show_column(column: Column) -> str:
    return clip(show_symbol(column.name)) + (f"[{column.bits - 1}:0]" if column.bits > 1 else "")


def _one_state(result: Result) -> str:
    machine = result.machine
    # A result with no support was minimised from a machine, not learnt from traces.
    if machine.states > 1 or result.mismatches or (machine.transitions and not result.support):
        return ""
    if machine.kind == "mealy":
        return "One state is enough: no input ever gave two different outputs."
    output = machine.state_outputs[0]
    if not isinstance(output, bool):
        return "One state is enough: the traces never show two different outputs."
    given, missing = ("accepted", "rejected") if output else ("rejected", "accepted")
    return (
        f"Only {given} words were given, so one state that {show_output(output)}s everything "
        f"fits them all. To learn more, add {missing} words, best of all ones that differ little "
        f"from the {given} ones, or record an output at each step."
    )


def _support(result: Result) -> str:
    if not result.support:
        return ""
    machine = result.machine
    taken = [count for count in result.support if count]
    # Cubes stand for many inputs each, so states times inputs means nothing for them.
    possible = len(result.support) if machine.has_cubes else machine.states * len(machine.inputs)
    if len(taken) == possible:
        sentence = "Every transition was observed"
    else:
        sentence = f"{len(taken):,} of {possible:,} possible transitions were observed"
    if once := taken.count(1):
        return f"{sentence}, {once:,} of them only once."
    return f"{sentence}, each at least {min(taken):,} times." if taken else f"{sentence}."


def _alternatives(result: Result) -> str:
    count = sum(1 for _ in result.machines or ())
    if result.alternatives is None or not count:
        return ""
    if result.all_listed and count == 1:
        return "This is the only smallest machine."
    sentence = f"Smallest machines: {'' if result.all_listed else 'at least '}{count:,}."
    if result.forced:
        forced = sum(result.forced)
        undecided = result.alternatives.undecided
        guessed = len(result.forced) - forced - undecided
        rest = f", {undecided:,} not settled in time (marked as guessed)" if undecided else ""
        sentence += f" Transitions: {forced:,} forced by the data, {guessed:,} guessed{rest}."
    return sentence
