"""The text that commands print about traces, results and machines."""

import os
import sys
import textwrap
from collections.abc import Sequence
from unicodedata import combining, east_asian_width

from minfsm.analysis.replay import Replay
from minfsm.core.kinds import KIND_NAMES, Output
from minfsm.core.machine import Machine
from minfsm.core.result import Result
from minfsm.core.traces import Traces
from minfsm.core.wording import counted, show_output, show_share, show_symbol, show_word
from minfsm.formats.findings import clip, column_legend, describe_suspect, findings, what_was_read

_PIPE_WIDTH = 100
_MOST_ROWS = 60
_ROWS_OF_EXCERPT = 20
_MOST_LISTED = 10
_GAP = "  "


def describe_traces(traces: Traces) -> str:
    return "\n".join(map(_wrap, [what_was_read(traces), *traces.notes]))


def describe_result(result: Result) -> str:
    machine = result.machine
    table = _Table(machine, result.support, result.forced)
    suspects = [describe_suspect(suspect) for suspect in result.suspects[:_MOST_LISTED]]
    words = [show_word(list(map(clip, word))) for word in result.suggestions[:_MOST_LISTED]]
    paragraphs = [
        f"{KIND_NAMES[machine.kind]}: {result.verdict} ({_duration(result.seconds)}).",
        table.text(),
        "\n".join(map(_wrap, findings(result))),
        _listing("Suspect observations:", suspects, result.mismatches),
        _listing("Record these inputs next:", words, len(result.suggestions)),
    ]
    return "\n\n".join(filter(None, paragraphs))


def describe_replay(report: Replay) -> str:
    verdict = (
        f"Accuracy {show_share(report.accuracy)} on {counted(report.observations, 'observation')}: "
        f"{counted(report.mismatches, 'mismatch')}, {report.unknowns:,} unknown."
    )
    mismatches = list(map(describe_suspect, report.first_mismatches))
    unknowns = list(map(describe_suspect, report.first_unknowns))
    paragraphs = [
        verdict,
        _listing("Mismatches:", mismatches, report.mismatches),
        _listing("Unknown to the machine:", unknowns, report.unknowns),
    ]
    return "\n\n".join(filter(None, paragraphs))


def describe_machine(machine: Machine) -> str:
    return f"{headline(machine)}.\n\n{_Table(machine).text()}"


def headline(machine: Machine) -> str:
    return (
        f"{KIND_NAMES[machine.kind]}: {counted(machine.states, 'state')}, "
        f"{counted(len(machine.transitions), 'transition')}"
    )


def align(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(_cells_wide, column)) for column in zip(*rows, strict=True)]
    return [
        _GAP.join(
            cell + " " * (width - _cells_wide(cell))
            for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    ]


class _Table:
    """States by inputs where that fits the terminal, and otherwise a transition a line."""

    def __init__(
        self, machine: Machine, support: Sequence[int] = (), forced: Sequence[bool] = ()
    ) -> None:
        self.machine, self.support, self.forced = machine, support, forced
        self.mealy = machine.kind == "mealy"
        self.state_titles = {"mealy": [], "moore": ["output"], "dfa": ["verdict"]}[machine.kind]
        self.legend: dict[str, str] = {}

    def text(self) -> str:
        lines = self._grid() or self._list()
        keys = ", ".join(f"{sign} {meaning}" for sign, meaning in self.legend.items())
        start = f"s0 is the initial state{'; ' + keys if keys else ''}."
        below = _wrap(" ".join([start, *column_legend(self.machine)]))
        return textwrap.indent("\n".join([*lines, "", below]), _GAP)

    def _grid(self) -> list[str]:
        machine, width = self.machine, _width() - len(_GAP)
        if machine.states > _MOST_ROWS or len(machine.inputs) > width // 4 or machine.has_cubes:
            return []
        rows = [["state", *self.state_titles, *(clip(show_symbol(s)) for s in machine.inputs)]]
        for state, row in enumerate(machine.rows):
            rows.append(self._state(state) + [self._cell(row.get(s)) for s in machine.inputs])
        lines = align(rows)
        if max(map(_cells_wide, lines)) <= width:
            return lines
        self.legend.clear()
        return []

    def _cell(self, index: int | None) -> str:
        if index is None:
            return self._sign("-", "no transition")
        output = self.machine.transitions[index].output
        return self._target(index) + (f" / {self._output(output)}" if self.mealy else "")

    def _list(self) -> list[str]:
        machine = self.machine
        total = len(machine.transitions)
        shown = total if total <= _MOST_ROWS else _ROWS_OF_EXCERPT
        titles = ["input", "next"] + ["output"] * self.mealy + ["seen"] * bool(self.support)
        rows = [["state", *self.state_titles, *titles]]
        last = machine.states if shown == total else machine.transitions[shown - 1].source + 1
        for state in range(last):
            lead = self._state(state)
            if not machine.rows[state]:
                rows.append([*lead, self._sign("-", "no transition")] + [""] * (len(titles) - 1))
            for index in machine.rows[state].values():
                if index < shown:
                    rows.append(lead + self._step(index))
                    lead = [""] * len(lead)
        lines = align(rows)
        if shown < total:
            lines.append(f"... and {total - shown:,} more; -o table.csv lists every transition")
        return lines

    def _step(self, index: int) -> list[str]:
        step = self.machine.transitions[index]
        cells = [clip(show_symbol(step.input), 36), self._target(index)]
        if self.mealy:
            cells.append(self._output(step.output))
        return [*cells, f"{self.support[index]:,}"] if self.support else cells

    def _state(self, state: int) -> list[str]:
        outputs = [] if self.mealy else [self._output(self.machine.state_outputs[state])]
        return [f"s{state}", *outputs]

    def _target(self, index: int) -> str:
        name = f"s{self.machine.transitions[index].target}"
        if self.support and not self.support[index]:
            return name + self._sign("+", "never observed")
        if self.forced and not self.forced[index]:
            return name + self._sign("*", "guessed")
        return name

    def _output(self, output: Output) -> str:
        return self._sign("?", "unknown") if output is None else clip(show_output(output), 36)

    def _sign(self, sign: str, meaning: str) -> str:
        self.legend[sign] = meaning
        return sign


def _listing(title: str, items: list[str], total: int) -> str:
    if not items:
        return ""
    rest = [f"... and {total - len(items):,} more"] if total > len(items) else []
    return f"\n{_GAP}".join([title, *items, *rest])


def _duration(seconds: float) -> str:
    return f"{max(seconds * 1000, 1):.0f} ms" if seconds < 1 else f"{seconds:,.1f} s"


def _wrap(text: str) -> str:
    """Wrap for a terminal only, so that a pipe gets a sentence on one line."""
    if not sys.stdout.isatty():
        return text
    return textwrap.fill(text, _width() - len(_GAP), break_long_words=False, break_on_hyphens=False)


def _width() -> int:
    try:
        return max(os.get_terminal_size(sys.stdout.fileno()).columns or _PIPE_WIDTH, 40)
    except (OSError, ValueError):
        return _PIPE_WIDTH


def _cells_wide(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if combining(each) else 1 + (east_asian_width(each) in "WF") for each in text)
