"""Rows of delimited text, for CSV logs and word lists."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice, repeat
from typing import TYPE_CHECKING

from minfsm.core.errors import InputError
from minfsm.formats.text import lines_of

if TYPE_CHECKING:
    from _csv import Reader

DELIMITERS = ",;\t|"
MAX_CELL = 16 << 20


@contextmanager
def delimited_rows(text: str, delimiter: str, file: str, skip: int = 0) -> Iterator["Reader"]:
    """A `csv` reader whose errors name the line on which the broken row starts.

    The first `skip` lines are passed over, whatever quotes they hold.
    """
    rows = _reader(text, delimiter, skip)
    limit = csv.field_size_limit(MAX_CELL)
    try:
        yield rows
    except csv.Error as error:
        cause = "a quote is never closed, or text follows it; inside quotes, write a quote twice"
        if "limit" in str(error):
            cause = f"a cell is longer than the limit of {MAX_CELL:,} characters"
        raise InputError(cause, file, _broken_line(_reader(text, delimiter, skip))) from None
    finally:
        csv.field_size_limit(limit)


def _reader(text: str, delimiter: str, skip: int) -> "Reader":
    lines = chain(repeat("\n", skip), islice(lines_of(text), skip, None))
    # Unless strict, one stray quote swallows the rows after it without a word.
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    for _ in range(skip):
        next(rows)
    return rows


def _broken_line(rows: "Reader") -> int:
    line = rows.line_num
    try:
        for _ in rows:
            line = rows.line_num
    except csv.Error:
        pass
    return line + 1
