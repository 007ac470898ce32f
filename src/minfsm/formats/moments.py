"""Step numbers, dates and times as values that sort.

A column may have several readings: 01/02/2024 is in January or February, and 1,234 is near one
or over a thousand. Every reading that suits the whole column is returned, and none is preferred.
"""

import math
import re
from collections.abc import Callable, Hashable, Iterable
from datetime import datetime
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeVar

from minfsm.formats.cells import Cells

_Value = TypeVar("_Value")

_SECOND = 10**9
_DAY = 86_400 * _SECOND
_LEAP_YEAR = 2000
# Numbers up to this long keep their order as floats.
_FLOAT_WIDTH = 17
_MICROSECOND_WIDTH = len("2000-01-01T00:00:00.000000")
_YEAR_FIRST_OR_MONTH_NAMED = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%b %d %Y", "%Y %b %d")
_DATE_LAYOUTS = {
    "dmy": ("%d %m %Y", "%d %m %y", "%d %b %y", "%b %d %y"),
    "mdy": ("%m %d %Y", "%m %d %y", "%d %b %y", "%b %d %y"),
    "ymd": ("%y %m %d",),
}
_CLOCK = (
    r"T?(?<![\d+])(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?(?:[.,:](?P<part>\d+))?"
    r"\s*(?:(?P<half>[AaPp])\.?[Mm]\b\.?)?\s*(?P<zone>Z|[A-Z]{3,4}\b)?"
    r"\s*(?:(?P<sign>[+-])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?\b)?"
)
_FILLERS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun", "at", "of", "st", "nd", "rd", "th")


class Reading(NamedTuple):
    name: str
    keys: list[Any]
    # Times of day start again at midnight, and dates without a year at New Year; else 0.
    period: int = 0


class UnreadableError(Exception):
    """The row's cell is no number or time, or is not written like those above it."""

    def __init__(self, row: int) -> None:
        self.row = row


def readings(cells: Cells, date_order: str | None) -> list[Reading]:
    for plain in (_plain_numbers, _iso_times):
        try:
            return [Reading("", plain(cells))]
        except ValueError:
            continue
    attempts: list[Callable[[], list[Reading]]] = [
        partial(_numbers, cells, "a decimal point", ".", ","),
        partial(_numbers, cells, "a decimal comma", ",", "."),
        partial(_times, cells, [date_order] if date_order else list(_DATE_LAYOUTS)),
    ]
    return _successes(attempts)


def _successes(attempts: Iterable[Callable[[], list[Reading]]]) -> list[Reading]:
    """The readings found. If there is none, blame the row that the best attempt stopped at."""
    found: list[Reading] = []
    furthest = 0
    for attempt in attempts:
        try:
            found += attempt()
        except UnreadableError as error:
            furthest = max(furthest, error.row)
    if not found:
        raise UnreadableError(furthest)
    return found


def _alike(cells: Cells, parse: Callable[[str], tuple[_Value, Hashable]]) -> list[_Value]:
    """Each cell's value, if all are written in the style of the first."""
    values: list[_Value] = []
    try:
        for cell in cells:
            value, style = parse(cell)
            if not values:
                first_style = style
            elif style != first_style:
                raise ValueError(cell)
            values.append(value)
    except (ValueError, ArithmeticError):
        raise UnreadableError(len(values)) from None
    return values


def _plain_numbers(cells: Cells) -> list[Any]:
    try:
        return list(map(int, cells))
    except ValueError:
        numbers = list(map(float, cells))
    if not math.isfinite(sum(numbers)):
        raise ValueError("not finite")
    grouped = re.compile(r"\s*(0|[1-9]\d{0,2}(\.\d{3})?)\s*")
    if all(map(grouped.fullmatch, cells)) and not all("." in cell for cell in cells):
        raise ValueError("the points may separate thousands")
    return numbers if max(map(len, cells)) <= _FLOAT_WIDTH else list(map(Decimal, cells))


def _iso_times(cells: Cells) -> list[Any]:
    times = list(map(datetime.fromisoformat, map(str.strip, cells)))
    if len({time.tzinfo is None for time in times}) > 1:
        raise ValueError("only some have a zone")
    if max(map(len, cells)) <= _MICROSECOND_WIDTH:
        return times
    # A datetime drops the digits past microseconds. As text, they sort as fractions do.
    finer = map(re.compile(r"[.,]\d{6}(\d*[1-9])").search, cells)
    digits = [match[1] if match else "" for match in finer]
    return list(zip(times, digits, strict=True)) if any(digits) else times


def _numbers(cells: Cells, name: str, point: str, separator: str) -> list[Reading]:
    """Numbers with separators, and with the same words round each, as in `step 7` or `12 ms`."""
    pattern = re.compile(
        rf"([^\d.,+-]*)([-+]?(?:[1-9]\d{{0,2}}(?:[{separator}'’\s]\d{{3}})+|\d+)"
        rf"(?:[{point}]\d+)?(?:[eE][-+]?\d{{1,3}})?)(\D*)"
    )
    to_plain = str.maketrans(point, ".", separator + "'’ \xa0\u202f")

    def parse(cell: str) -> tuple[Decimal, Hashable]:
        match = pattern.fullmatch(cell.strip())
        if match is None or match[3].strip().lower() in ("am", "pm"):
            raise ValueError(cell)
        return Decimal(match[2].translate(to_plain)), (match[1], match[3])

    return [Reading(name, _alike(cells, parse))]


def _times(cells: Cells, orders: list[str]) -> list[Reading]:
    clock = re.compile(_CLOCK)
    dates: list[str] = []
    distinct: dict[str, str] = {}

    @lru_cache(maxsize=1 << 17)
    def time_of_day(text: str) -> tuple[int, Hashable]:
        return _time_of_day(clock.fullmatch(text))

    def parse(cell: str) -> tuple[int, Hashable]:
        match = clock.search(cell)
        date = cell if match is None else f"{cell[: match.start()]} {cell[match.end() :]}"
        dates.append(distinct.setdefault(date, date))
        return time_of_day("" if match is None else match[0])

    times = _alike(cells, parse)
    if not any(map(str.strip, distinct)):
        blank = [row for row, cell in enumerate(cells) if not cell.strip()]
        if blank:
            raise UnreadableError(blank[0])
        only_minutes = re.fullmatch(r"\s*\d+:\d+[.,]\d+\s*", cells[0])
        return [Reading("", times, _DAY // 24 if only_minutes else _DAY)]

    def with_dates(order: str) -> list[Reading]:
        day = lru_cache(maxsize=None)(partial(_day, order))
        days = _alike(dates, day)
        keys = [start + time for start, time in zip(days, times, strict=True)]
        return [Reading(order, keys, 0 if day(dates[0])[1] else 366 * _DAY)]

    return _successes(partial(with_dates, order) for order in orders)


def _time_of_day(match: re.Match[str] | None) -> tuple[int, Hashable]:
    """Nanoseconds since midnight, and the zone that they count in."""
    if match is None:
        return 0, None
    hour, minute, second = int(match["hour"]), int(match["minute"]), int(match["second"] or 0)
    if match["part"] and not match["second"]:
        # Spreadsheets show fine times as minutes and seconds.
        hour, minute, second = 0, hour, minute
    if minute > 59 or second > 60:
        raise ValueError(match[0])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] in "Pp" else 0)
    zone = "UTC" if match["sign"] or match["zone"] in ("Z", "GMT") else match["zone"]
    offset = 60 * int(match["zone_hour"] or 0) + int(match["zone_minute"] or 0)
    minutes = 60 * hour + minute + (offset if match["sign"] == "-" else -offset)
    return (60 * minutes + second) * _SECOND + int((match["part"] or "")[:9].ljust(9, "0")), zone


def _day(order: str, date: str) -> tuple[int, bool]:
    """Nanoseconds up to the day's start, and whether the date has a year."""
    words = re.findall(r"\d+|[^\W\d]+", date.lower())
    plain = " ".join(
        word if word.isdigit() else word[:3] for word in words if word[:3] not in _FILLERS
    )
    has_year = plain.count(" ") != 1
    for layout in (*_YEAR_FIRST_OR_MONTH_NAMED, *_DATE_LAYOUTS[order]):
        try:
            day = datetime.strptime(plain if has_year else f"{plain} {_LEAP_YEAR}", layout)
        except ValueError:
            continue
        return day.toordinal() * _DAY, has_year
    raise ValueError(date)
