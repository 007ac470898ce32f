"""The state diagram that pictures show: DOT meant for the eye, with parallel edges merged.

A sparse machine gets an arrow for every pair of states that a transition joins. In a dense one
those arrows are a tangle that takes minutes to lay out, so each state is a card that lists its
transitions, and arrows show only the shortest way to each state.

The element for state 3 has the id `s3`, and that for its transitions to state 5 has `s3-s5`.
"""

import html
import math
import textwrap
from collections.abc import Sequence

from minfsm.core.kinds import KIND_NAMES, Output
from minfsm.core.machine import Machine
from minfsm.core.result import Result
from minfsm.core.wording import show_output, show_symbol, show_word
from minfsm.formats.findings import clip, column_legend, describe_suspect, findings, printable

_MOST_ARROWS = 70
_MOST_LABEL_TEXT = 3000
_FONT = "Helvetica,Arial,sans-serif"
_INK, _FAINT, _OUTPUT, _GUESSED = "#1f2937", "#6b7280", "#1d4ed8", "#b45309"
_FILL, _ACCEPTING_FILL = "#eef2ff", "#dcfce7"
# Among many arrows, each arrow and its label take the colour of the state that they leave.
_SOURCE_COLOURS = ("#1d4ed8", "#b91c1c", "#047857", "#7e22ce", "#0e7490", "#be185d", "#4d7c0f")
_FEW_ARROWS = 24
_FEW_STATES = 4
_SYMBOL_WIDTH = 48
_LINE_WIDTH = 40
_LINES_OF_INPUTS = 3
_MOST_GROUPS = 8
_MOST_CARD_ROWS = 24
_LEAST_OTHERS = 4
_LONGEST_LOOP = 8
_CAPTION_WIDTH = 90
_CAPTION_ITEMS = 3
_BREAK = '<br align="left"/>'


class Diagram:
    def __init__(self, subject: Machine | Result) -> None:
        self.result = subject if isinstance(subject, Result) else None
        self.machine = subject.machine if isinstance(subject, Result) else subject
        self.support = self.result.support if self.result else ()
        self.forced = self.result.forced if self.result else ()
        # For each state, the indices of its transitions to each target.
        self.bundles: list[dict[int, list[int]]] = [{} for _ in range(self.machine.states)]
        for index, step in enumerate(self.machine.transitions):
            self.bundles[step.source].setdefault(step.target, []).append(index)
        self.arrows = sum(len(row.keys() - {state}) for state, row in enumerate(self.bundles))
        self.legend: dict[str, None] = {}

    def dot(self, captioned: bool) -> str:
        dense = self._is_dense()
        statements = self._cards() if dense else self._nodes_and_arrows()
        caption = self._caption() if captioned else ""
        crowded = self.arrows > _FEW_ARROWS
        direction = "LR" if dense or self.machine.states <= _FEW_STATES else "TB"
        return "\n".join(
            [
                "digraph machine {",
                f"graph [rankdir={direction} ranksep={0.8 if crowded else 0.35} nodesep=0.3",
                f'fontname="{_FONT}" fontsize=12 pad=0.25 labeljust=l {caption}]',
                f'node [fontname="{_FONT}" fontsize=12 fontcolor="{_INK}" color="{_INK}"]',
                f'edge [fontname="{_FONT}" fontsize=12 color="{_FAINT}" arrowsize=0.8]',
                f'start [id=start shape=point width=0.1] start -> s0 [id=entry color="{_INK}"]',
                *statements,
                "}",
            ]
        )

    def _is_dense(self) -> bool:
        if not _FEW_ARROWS < self.arrows <= _MOST_ARROWS:
            return self.arrows > _MOST_ARROWS
        moves = [i for i, step in enumerate(self.machine.transitions) if step.source != step.target]
        return self._length(moves) > _MOST_LABEL_TEXT

    def _nodes_and_arrows(self) -> list[str]:
        machine = self.machine
        loops = [row.get(state, []) for state, row in enumerate(self.bundles)]
        # Graphviz runs other arrows through a loop's label, so most go inside their state.
        longest = 0 if self.arrows > _FEW_ARROWS else _LONGEST_LOOP
        inside = any(self._length(loop) > longest for loop in loops)
        if inside:
            self.legend["↻ marks transitions that stay in their state."] = None
        statements = []
        for state, output in enumerate(machine.state_outputs):
            rows = [f"<tr><td>{self._title(state, verdict=False)}</td></tr>"]
            if inside:
                rows += [
                    f'<tr><td align="left">↻ {line}{_BREAK}</td></tr>'
                    for line in self._lines(loops[state], None)
                ]
            boxed = inside or machine.kind == "moore"
            style = "filled,rounded" if boxed else "filled"
            if machine.kind == "dfa" and output is None:
                style += ",dashed"
                self.legend["A dashed state's verdict is unknown."] = None
            statements.append(
                f's{state} [id=s{state} label=<{_table(rows, 0)}> style="{style}" '
                f"{'shape=box margin=0.07' if boxed else 'shape=circle margin=0.02'} "
                f"peripheries={2 if output is True else 1} "
                f'color="{self._colour(state) or _INK}" fillcolor="{_fill(output)}"]'
            )
        for state, row in enumerate(self.bundles):
            statements += [self._arrow(state, to) for to in row if to != state or not inside]
        return statements

    def _arrow(self, source: int, target: int) -> str:
        indices, colour = self.bundles[source][target], self._colour(source)
        style = f'color="{colour or _FAINT}"'
        if all(map(self._doubt, indices)):
            style = f'color="{_GUESSED}" style=dashed'
        elif self.support:
            share = math.log1p(sum(self.support[index] for index in indices))
            style += f" penwidth={0.7 + 1.3 * share / math.log1p(sum(self.support)):.2f}"
        rows = [
            f'<tr><td align="left">{line}{_BREAK}</td></tr>'
            for line in self._lines(indices, colour)
        ]
        # Laying arrows out from the earlier state keeps breadth-first order, with sinks last.
        forward = source <= target or self.bundles[target].keys() <= {target}
        ends = f"s{source} -> s{target} [" if forward else f"s{target} -> s{source} [dir=back "
        return f'{ends}id="s{source}-s{target}" label=<{_table(rows, 2)}> {style}]'

    def _cards(self) -> list[str]:
        self.legend["Each state lists its transitions. Arrows show a shortest way to it."] = None
        statements, reached = [], {0}
        for state, row in enumerate(self.bundles):
            fill = _fill(self.machine.state_outputs[state])
            title = self._title(state, verdict=True)
            rows = [f'<tr><td colspan="2" align="left" bgcolor="{fill}">{title}</td></tr>']
            groups = sorted((g for indices in row.values() for g in self._groups(indices)), key=len)
            ports: dict[int, str] = {}
            for port, group in enumerate(groups[:_MOST_CARD_ROWS]):
                target = self.machine.transitions[group[0]].target
                ports.setdefault(target, f":p{port}")
                rows.append(
                    f'<tr><td align="left">{self._describe(group, None)}{_BREAK}</td>'
                    f'<td align="left" port="p{port}"><b>→ s{target}</b></td></tr>'
                )
            for line in _rest(groups[_MOST_CARD_ROWS:]):
                rows.append(f'<tr><td align="left" colspan="2">{line}</td></tr>')
            statements.append(
                f's{state} [id=s{state} shape=plain label=<<table cellborder="0" cellspacing="0" '
                f'cellpadding="3" color="{_FAINT}" bgcolor="white">{"".join(rows)}</table>>]'
            )
            statements += [
                f's{state}{ports.get(target, "")}:e -> s{target}:w [id="s{state}-s{target}"]'
                for target in row
                if target not in reached
            ]
            reached.update(row)
        return statements

    def _title(self, state: int, verdict: bool) -> str:
        title = f'<font point-size="14"><b>s{state}</b></font>'
        if self.machine.kind == "moore" or (verdict and self.machine.kind == "dfa"):
            title += _paint(f" / {_shown(self.machine.state_outputs[state])}", _OUTPUT)
        return title

    def _length(self, indices: list[int]) -> int:
        """Roughly, how many characters these transitions' label has."""
        steps = [self.machine.transitions[index] for index in indices]
        notes = sum(len(self._doubt(index)) for index in indices)
        return notes + sum(len(step.input) + len(step.output or "") + 2 for step in steps)

    def _lines(self, indices: list[int], colour: str | None) -> list[str]:
        groups = self._groups(indices)
        shown = [self._describe(group, colour) for group in groups[:_MOST_GROUPS]]
        return shown + _rest(groups[_MOST_GROUPS:])

    def _groups(self, indices: list[int]) -> list[list[int]]:
        """Transitions between two states that one line can describe."""
        groups: dict[tuple[str | None, str], list[int]] = {}
        for index in indices:
            output = self.machine.transitions[index].output
            groups.setdefault((output, self._doubt(index)), []).append(index)
        return sorted(groups.values(), key=len)

    def _describe(self, group: list[int], colour: str | None) -> str:
        first = self.machine.transitions[group[0]]
        doubt = self._doubt(group[0])
        inputs = self._inputs(group)
        text = _paint(inputs, _GUESSED if doubt else colour or _INK)
        if self.machine.kind == "mealy":
            if len(inputs.rpartition(_BREAK)[2]) + len(first.output or "") > _LINE_WIDTH:
                text += f"{_BREAK}  "
            text += _paint(f" / {_shown(first.output)}", _GUESSED if doubt else colour or _OUTPUT)
        if doubt:
            return text + _paint(f" ({doubt})", _GUESSED)
        if self.support:
            self.legend["×n counts the observed steps that took a transition."] = None
            count = sum(self.support[index] for index in group)
            text += f'<font point-size="10" color="{_FAINT}">  ×{count:,}</font>'
        return text

    def _inputs(self, group: list[int]) -> str:
        machine = self.machine
        source = machine.transitions[group[0]].source
        row = machine.rows[source]
        # "Other" is exact only where the state has every input, and one group holds most.
        if len(row) == len(machine.inputs) < 2 * len(group) and len(group) >= _LEAST_OTHERS:
            return "<i>any input</i>" if len(group) == len(row) else "<i>any other input</i>"
        lines = [""]
        for done, index in enumerate(group):
            symbol = clip(_visible(machine.transitions[index].input), _SYMBOL_WIDTH)
            if lines[-1] and len(lines[-1]) + len(symbol) > _LINE_WIDTH:
                if len(lines) == _LINES_OF_INPUTS:
                    lines[-1] += f"and {len(group) - done:,} more"
                    break
                lines.append("")
            lines[-1] += symbol + (", " if done + 1 < len(group) else "")
        return _BREAK.join(map(_escape, lines))

    def _doubt(self, index: int) -> str:
        if self.support and not self.support[index]:
            return "never observed"
        return "guessed" if self.forced and not self.forced[index] else ""

    def _colour(self, state: int) -> str | None:
        crowded = self.arrows > _FEW_ARROWS
        return _SOURCE_COLOURS[state % len(_SOURCE_COLOURS)] if crowded else None

    def _caption(self) -> str:
        result = self.result
        sentences = [*column_legend(self.machine), *self.legend]
        lines = []
        if result is not None:
            lines.append(f"<b>{KIND_NAMES[self.machine.kind]}: {result.verdict}</b>")
            sentences = [
                *findings(result),
                *_first("Suspect", [describe_suspect(s) for s in result.suspects[:_CAPTION_ITEMS]]),
                *_first("Record next", list(map(show_word, result.suggestions[:_CAPTION_ITEMS]))),
                *sentences,
            ]
        for sentence in sentences:
            wrapped = textwrap.wrap(printable(clip(sentence, 4 * _CAPTION_WIDTH)), _CAPTION_WIDTH)
            lines += [_paint(_escape(line), _FAINT) for line in wrapped]
        return f"label=< {_BREAK}{_BREAK.join(lines)}{_BREAK}>" if lines else ""


def _first(title: str, items: Sequence[str]) -> list[str]:
    return [f"{title}: {item}" for item in items]


def _rest(groups: list[list[int]]) -> list[str]:
    return [_paint(f"<i>and {sum(map(len, groups)):,} more</i>", _FAINT)] if groups else []


def _table(rows: list[str], spacing: int) -> str:
    return f'<table border="0" cellspacing="{spacing}" cellpadding="2">{"".join(rows)}</table>'


def _fill(output: Output) -> str:
    return _ACCEPTING_FILL if output is True else _FILL


def _shown(output: Output) -> str:
    if output is None:
        return "<i>unknown</i>"
    text = _visible(output) if isinstance(output, str) else show_output(output)
    return _escape(clip(text, _SYMBOL_WIDTH))


def _visible(symbol: str) -> str:
    plain = symbol and symbol.isprintable() and symbol == symbol.strip()
    return symbol if plain and ", " not in symbol and " / " not in symbol else show_symbol(symbol)


def _escape(text: str) -> str:
    """Graphviz expands `\\N` and the like even in an HTML label."""
    return html.escape(text).replace("\\", "\\\\")


def _paint(markup: str, colour: str) -> str:
    return f'<font color="{colour}">{markup}</font>'
