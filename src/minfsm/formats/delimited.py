"""Rows of delimited text, for CSV logs and word lists."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from minfsm.core.errors import InputError
from minfsm.formats.text import lines_of

if TYPE_CHECKING:
    from _csv import Reader

DELIMITERS = ",;\t|"
MAX_CELL = 16 << 20


@contextmanager
def delimited_rows(text: str, delimiter: str, file: str) -> Iterator["Reader"]:
    """A `csv` reader whose errors name the line on which the broken row starts."""
    rows = _reader(text, delimiter)
    limit = csv.field_size_limit(MAX_CELL)
    try:
        yield rows
    except csv.Error as error:
        cause = "a quote is never closed, or text follows it; inside quotes, write a quote twice"
        if "limit" in str(error):
            cause = f"a cell is longer than the limit of {MAX_CELL:,} characters"
        raise InputError(cause, file, _broken_line(_reader(text, delimiter))) from None
    finally:
        csv.field_size_limit(limit)


def _reader(text: str, delimiter: str) -> "Reader":
    # Unless strict, one stray quote swallows the rows after it without a word.
    return csv.reader(lines_of(text), delimiter=delimiter, skipinitialspace=True, strict=True)


def _broken_line(rows: "Reader") -> int:
    line = 0
    try:
        for _ in rows:
            line = rows.line_num
    except csv.Error:
        pass
    return line + 1
