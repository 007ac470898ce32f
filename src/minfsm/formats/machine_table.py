"""A machine as a CSV table: a row a transition, starting in the initial state.

A state with no transitions has a row with no input or next state. A cell that a spreadsheet
would run as a formula, or that would be taken for blank, starts with an apostrophe.
"""

import csv
import io
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from minfsm.core.columns import Column, join_cells, split_cells
from minfsm.core.errors import InputError
from minfsm.core.kinds import Kind, Output
from minfsm.core.machine import Machine
from minfsm.core.wording import counted, show_output, show_symbol
from minfsm.formats.delimited import DELIMITERS, delimited_rows
from minfsm.formats.draft import Draft
from minfsm.formats.findings import printable

_OUTPUT_TITLES: dict[Kind, str] = {"mealy": "output", "moore": "state output", "dfa": "verdict"}
_VERDICTS = {"accept": True, "reject": False}
_GUARD = "'"
_TITLE = re.compile(r"(input|output|state output): (.*) \((text|\d{1,9})(?: bits?)?\)", re.I | re.S)
_TITLE_LINES = 20
# What reading a text file would change, and what would look like the JSON string that keeps it.
_LOST_IN_TEXT = re.compile(r'[\r\0\ud800-\udfff]|\A".*\s\Z', re.DOTALL)


class _Header(NamedTuple):
    """For each role, such as "input", the places of its cells and the columns that they hold."""

    kind: Kind
    places: dict[str, list[int]]
    columns: dict[str, list[Column]]


def format_csv(machine: Machine) -> str:
    mealy = machine.kind == "mealy"

    def row(state: str, symbol: list[str], target: str, output: list[str]) -> list[str]:
        return [state, *symbol, target, *output] if mealy else [state, *output, *symbol, target]

    inputs, outputs = machine.input_columns, machine.output_columns
    output_titles = _titles(_OUTPUT_TITLES[machine.kind], outputs)
    rows = [row("state", _titles("input", inputs), "next state", output_titles)]
    for state, indices in enumerate(machine.rows):
        own = _cells(machine.state_outputs[state], outputs)
        for index in indices.values():
            _, symbol, target, output = machine.transitions[index]
            said = _cells(output, outputs) if mealy else own
            rows.append(row(f"s{state}", _cells(symbol, inputs), f"s{target}", said))
        if not indices:
            rows.append(row(f"s{state}", _cells(None, inputs), "", own))
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def parse_csv(text: str, file: str) -> Machine:
    delimiter, header_line, header = _find_header(text, file)
    output_role = _OUTPUT_TITLES[header.kind]
    signals = {
        f"{side}_columns": [column._asdict() for column in header.columns[role]]
        for side, role in (("input", "input"), ("output", output_role))
    }
    draft = Draft(file, header.kind, signals)
    width = 1 + max(max(places) for places in header.places.values())
    sources: dict[str, int] = {}
    targets: dict[str, int] = {}
    with delimited_rows(text, delimiter, file) as rows:
        for row in rows:
            line = rows.line_num
            if line <= header_line or not "".join(row).strip():
                continue
            if "".join(row[width:]).strip():
                raise InputError("the row has more cells than the header", file, line)
            row += [""] * (width - len(row))
            source, symbol, target, said = (
                _symbol([row[place] for place in header.places[role]])
                for role in ("state", "input", "next state", output_role)
            )
            if source is None or (symbol is None) != (target is None):
                raise InputError(
                    "a transition needs a state, an input and a next state", file, line
                )
            sources.setdefault(source, line)
            if header.kind == "dfa" and said is not None and said.lower() not in _VERDICTS:
                cause = f"the verdict must be accept, reject or empty, not {show_symbol(said)}"
                raise InputError(cause, file, line)
            if header.kind != "mealy":
                is_verdict = said is not None and header.kind == "dfa"
                draft.set_output(source, _VERDICTS[str(said).lower()] if is_verdict else said, line)
            if target is not None:
                targets.setdefault(target, line)
                draft.add(source, symbol, target, said if header.kind == "mealy" else None, line)
    if not sources:
        raise InputError("the table has no rows", file, header_line)
    for target, line in targets.items():
        if target not in sources:
            raise InputError(f"the next state {show_symbol(target)} has no row", file, line)
    # Sorting the rows in a spreadsheet must not move the start.
    return draft.machine("s0" if "s0" in sources else next(iter(sources)))


def _find_header(text: str, file: str) -> tuple[str, int, _Header]:
    for number, line in enumerate(text.split("\n", _TITLE_LINES)[:_TITLE_LINES], 1):
        if "state" not in line.lower():
            continue
        for delimiter in DELIMITERS:
            try:
                titles = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            except csv.Error:
                continue
            if header := _header(titles, file, number):
                return delimiter, number, header
    raise InputError(
        'this is not a transition table, whose columns are "state", "input", "next state" and '
        'one of "output", "state output" and "verdict"; to make a machine from a log, run '
        "`minfsm infer LOG -o machine.json`",
        file,
    )


def _header(titles: list[str], file: str, line: int) -> _Header | None:
    places: dict[str, list[int]] = {}
    columns: dict[str, list[Column]] = {}
    for place, title in enumerate(titles):
        named = _TITLE.fullmatch(title.strip())
        role = " ".join(re.split(r"[\s_-]+", (named[1] if named else title).strip().lower()))
        places.setdefault(role, []).append(place)
        columns.setdefault(role, [])
        if named:
            bits = int(named[3]) if named[3].isdecimal() else 0
            columns[role].append(Column(named[2], bits))
    kinds = [kind for kind, title in _OUTPUT_TITLES.items() if title in places]
    if len(kinds) != 1 or not {"state", "input", "next state"} <= places.keys():
        return None
    for role in ("state", "input", "next state", _OUTPUT_TITLES[kinds[0]]):
        if len(places[role]) != max(len(columns[role]), 1):
            raise InputError(f'two columns are named "{role}"', file, line)
    return _Header(kinds[0], places, columns)


def _titles(role: str, columns: Sequence[Column]) -> list[str]:
    return [
        f"{role}: {printable(name)} ({counted(bits, 'bit').replace(',', '') if bits else 'text'})"
        for name, bits in columns
    ] or [role]


def _cells(symbol: Output, columns: Sequence[Column]) -> list[str]:
    if symbol is None:
        return [""] * max(len(columns), 1)
    if isinstance(symbol, bool):
        return [show_output(symbol)]
    cells = split_cells(symbol, columns)
    return [_guard(cell) if cell or not any(cells) else "" for cell in cells]


def _guard(cell: str) -> str:
    if _LOST_IN_TEXT.search(cell):
        return _GUARD + json.dumps(cell)
    plain = cell == cell.strip() and cell[:1] not in f"=+-@{_GUARD}＝＋－＠"
    return cell if plain else _GUARD + cell


def _symbol(cells: list[str]) -> str | None:
    if not "".join(cells).strip():
        return None
    return join_cells([_unguard(cell) for cell in cells])


def _unguard(cell: str) -> str:
    if cell.startswith(_GUARD + '"'):
        with suppress(ValueError):
            return str(json.loads(cell[1:]))
    return cell[1:] if cell.startswith(_GUARD) else cell.strip()
