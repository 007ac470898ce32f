"""Putting each trace's rows in order, or saying why the log does not settle their order."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from minfsm.core.errors import InputError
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
    in_order = [way for way in ways if rows.first_descent(way.keys) == NO_ROW]
    # A reading under which the file is in order already is no coincidence.
    way = (in_order or ways)[0]
    if not in_order:
        _sort(rows, ways)
    roles = [role_of(layout.header[column]) for column in layout.order]
    ties_follow_file = len(options.order or ()) > len(layout.order)
    if roles == ["step"] and not ties_follow_file:
        _refuse_repeated_steps(rows, way.keys)
    elif not in_order and not ties_follow_file:
        _refuse_ties(rows, way.keys)
    if layout.witness:
        _check_witness(rows, options)


def _ways_to_order(rows: LogRows, columns: list[int], options: ReadOptions) -> Iterator[Reading]:
    cells = [rows.timing_cells[rows.timing.index(column)] for column in columns]
    roles = [role_of(rows.layout.header[column]) for column in columns]
    if roles == ["date", "time"] and ":" in cells[1][0][:3]:
        cells = [list(map(" ".join, zip(*cells, strict=True)))]
    each = [_readings(rows, columns, column_cells, options) for column_cells in cells]
    for chosen in product(*each):
        if len(chosen) == 1:
            yield chosen[0]
        else:
            keys = list(zip(*[reading.keys for reading in chosen], strict=True))
            yield Reading(" ".join(reading.name for reading in chosen).strip(), keys)


def _readings(
    rows: LogRows, columns: list[int], cells: list[str], options: ReadOptions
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


def _sort(rows: LogRows, ways: list[Reading]) -> None:
    first = ways[0]
    names = rows.layout.names(rows.layout.order)
    row = rows.sequence[rows.first_descent(first.keys)]
    rows.sequence = rows.sorted_by(first.keys)
    for way in ways[1:]:
        place = rows.first_descent(way.keys)
        if place != NO_ROW:
            row = rows.sequence[place]
            fix = f"give --date-order {first.name} or --date-order {way.name}"
            if "decimal" in way.name:
                fix = f"it may have {first.name} or {way.name}; write it without thousands marks"
            cell = excerpt(rows.timing_cells[0][row])
            raise rows.error(f"the rows' order depends on how {names} {cell} is read: {fix}", row)
    if first.period and _widest_span(rows, first.keys) > first.period // 2:
        raise rows.error(
            f"{names} runs backwards here, and may have started again (at midnight, say). Write "
            f"full dates and times, or give {_KEEP_FILE_ORDER}",
            row,
        )


def _widest_span(rows: LogRows, keys: list[Any]) -> Any:
    sequence, bounds = rows.sequence, rows.bounds
    return max(
        keys[sequence[bounds[trace + 1] - 1]] - keys[sequence[bounds[trace]]]
        for trace in range(len(bounds) - 1)
    )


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
    other = rows.line[rows.sequence[place - 1]]
    unit = "line" if rows.file else "item"
    cause = f"this row {relation} {unit} {other} in the same trace. {fix}"
    return rows.error(cause, rows.sequence[place])
