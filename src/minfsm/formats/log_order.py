"""Putting each trace's rows in order, or saying why the log does not settle their order."""

from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any

from minfsm.core.errors import InputError
from minfsm.formats.cells import Cells
from minfsm.formats.log_columns import FILE_ORDER, role_of
from minfsm.formats.log_rows import NO_ROW, LogRows
from minfsm.formats.moments import Reading, UnreadableError, readings
from minfsm.formats.reading import ReadOptions, excerpt

_KEEP_FILE_ORDER = f"--order {FILE_ORDER} to keep the file's order"
_MAX_ORDER_COLUMNS = 4


def put_in_order(rows: LogRows, options: ReadOptions) -> None:
    layout = rows.layout
    if len(layout.order) > _MAX_ORDER_COLUMNS:
        raise InputError(f"--order takes at most {_MAX_ORDER_COLUMNS} columns", rows.file)
    ways = list(_ways_to_order(rows, layout.order, options))
    way = ways[0]
    in_order = rows.first_descent(way.keys) == NO_ROW
    if not in_order:
        _sort(rows, way)
    _refuse_other_readings(rows, ways)
    roles = [role_of(layout.header[column]) for column in layout.order]
    ties_follow_file = len(options.order or ()) > len(layout.order)
    if roles == ["step"] and not ties_follow_file:
        _refuse_repeated_steps(rows, way.keys)
    elif not in_order and not ties_follow_file:
        _refuse_ties(rows, way.keys)
    if layout.witness:
        _check_witness(rows, options)


def check_shared_names(logs: list[LogRows], options: ReadOptions) -> list[str]:
    """Each file's traces are its own. Refuse a log that was cut in the middle of its traces.

    The signs of a cut are steps that count on, or times that run on for only some of the names.
    """
    notes: list[str] = []
    for earlier, later in pairwise(logs):
        names, earlier_names = later.trace.alphabet.codes, earlier.trace.alphabet.codes
        shared = [name for name in names if name in earlier_names]
        if not shared:
            continue
        order = later.layout.order
        by_step = [role_of(later.layout.header[column]) for column in order] == ["step"]
        some = len(shared) < min(len(names), len(earlier_names)) and not options.trace
        if (
            order
            and earlier.layout.order
            and (by_step or some)
            and _runs_on(earlier, later, shared)
        ):
            raise later.error(
                f"this trace seems to go on from {earlier.file}, but each file's traces start "
                "afresh. Join the files into one; a repeated header does no harm"
                + ("" if by_step else ". If the traces are separate, give --trace COLUMN"),
                later.row_at(int(later.bounds[names[shared[0]]])),
            )
        if later.layout.trace:
            notes = ["traces of the same name in different files are separate"]
    return notes


def _runs_on(earlier: LogRows, later: LogRows, names: list[str]) -> bool:
    cells: list[str] = []
    for name in names:
        last = earlier.row_at(int(earlier.bounds[earlier.trace.alphabet.codes[name] + 1]) - 1)
        first = later.row_at(int(later.bounds[later.trace.alphabet.codes[name]]))
        cells += [earlier.timing_cells[0][last], later.timing_cells[0][first]]
    try:
        keys = readings(cells, None)[0].keys
    except UnreadableError:
        return False
    return all(end < start for end, start in zip(keys[::2], keys[1::2], strict=True))


def _ways_to_order(rows: LogRows, columns: list[int], options: ReadOptions) -> Iterator[Reading]:
    cells: list[Cells] = [rows.timing_cells[rows.timing.index(column)] for column in columns]
    roles = [role_of(rows.layout.header[column]) for column in columns]
    if roles == ["date", "time"] and ":" in cells[1][0][:3] and ":" not in cells[0][0]:
        cells = [list(map(" ".join, zip(*cells, strict=True)))]
    each = [_readings(rows, columns, column_cells, options) for column_cells in cells]
    for chosen in product(*each):
        if len(chosen) == 1:
            yield chosen[0]
        else:
            keys = list(zip(*[reading.keys for reading in chosen], strict=True))
            yield Reading(" ".join(reading.name for reading in chosen).strip(), keys)


def _readings(
    rows: LogRows, columns: list[int], cells: Cells, options: ReadOptions
) -> list[Reading]:
    try:
        return readings(cells, options.date_order)
    except UnreadableError as error:
        cell = cells[error.row].strip()
        problem = f"{excerpt(cell)} is not a number, date or time" if cell else "this row has none"
        if cell and error.row:
            problem += f" written like {excerpt(cells[0].strip())}"
        raise rows.error(
            f"rows follow {rows.layout.names(columns)}, but {problem}. Correct it, or give "
            f"--order COLUMN, or {_KEEP_FILE_ORDER}",
            error.row,
        ) from None


def _sort(rows: LogRows, way: Reading) -> None:
    row = rows.row_at(rows.first_descent(way.keys))
    rows.sort(way.keys)
    if way.period and rows.widest_span(way.keys) > way.period // 2:
        raise rows.error(
            f"{rows.layout.names(rows.layout.order)} runs backwards here, and may have started "
            f"again (at midnight, say). Write full dates and times, or give {_KEEP_FILE_ORDER}",
            row,
        )


def _refuse_other_readings(rows: LogRows, ways: list[Reading]) -> None:
    """The rows are in the order of the first reading; every other must agree."""
    for way in ways[1:]:
        place = rows.first_descent(way.keys)
        if place != NO_ROW:
            row = rows.row_at(place)
            fix = f"give --date-order {ways[0].name} or --date-order {way.name}"
            if "decimal" in way.name:
                fix = f"it may have {ways[0].name} or {way.name}; write no thousands separators"
            cell = f"{rows.layout.names(rows.layout.order)} {excerpt(rows.timing_cells[0][row])}"
            raise rows.error(f"the order of the rows depends on how {cell} is read: {fix}", row)


def _refuse_repeated_steps(rows: LogRows, keys: list[Any]) -> None:
    place = rows.first_tie(keys, True)
    if place != NO_ROW:
        raise _clash(
            rows,
            place,
            f"has the same {rows.layout.names(rows.layout.order)} as",
            "Give --trace COLUMN for each column that tells traces apart, or --order COLUMN, or "
            + _KEEP_FILE_ORDER,
        )


def _refuse_ties(rows: LogRows, keys: list[Any]) -> None:
    """Where the file is out of order, it cannot be trusted to settle ties."""
    place = rows.first_tie(keys, False)
    if place != NO_ROW:
        names = rows.layout.names(rows.layout.order)
        raise _clash(
            rows,
            place,
            f"has the same {names} as",
            "The file is not in order, so either may come first. Give --order once for each column "
            f"to sort by, ending with --order {FILE_ORDER} if ties keep the file's order",
        )


def _check_witness(rows: LogRows, options: ReadOptions) -> None:
    layout = rows.layout
    try:
        ways = list(_ways_to_order(rows, layout.witness, options))
    except InputError:
        # Times that cannot be read do not dispute the steps.
        return
    places = [NO_ROW if way.period else rows.first_descent(way.keys) for way in ways]
    if NO_ROW not in places:
        step, time = layout.names(layout.order), layout.names(layout.witness)
        raise _clash(
            rows,
            places[0],
            f"has a later {step} but an earlier {time} than",
            "Give --order NAME to say which the rows follow",
        )


def _clash(rows: LogRows, place: int, relation: str, fix: str) -> InputError:
    other = rows.line[rows.row_at(place - 1)]
    unit = "line" if rows.file else "item"
    cause = f"this row {relation} {unit} {other} in the same trace. {fix}"
    return rows.error(cause, rows.row_at(place))
