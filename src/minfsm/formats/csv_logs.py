"""CSV and TSV logs: finding the separator and the header under whatever stands above it."""

import csv
import io
from collections import Counter
from itertools import islice
from typing import NamedTuple

from minfsm.core.errors import InputError
from minfsm.formats.delimited import DELIMITERS, delimited_rows
from minfsm.formats.log_columns import SAMPLE_ROWS, choose_layout, header_score, role_of
from minfsm.formats.log_rows import LogRows, is_filler
from minfsm.formats.reading import ReadOptions

_HEAD_LINES = 100
_HEAD_SIZE = 1 << 20
# One known name may be chance: a title, or a cell of the data.
_CONVINCING = 2


class _Header(NamedTuple):
    score: int
    width: int
    line: int
    delimiter: str


def has_known_header(text: str, options: ReadOptions) -> bool:
    return _find_header(text, options).score >= _CONVINCING


def parse_csv(text: str, file: str, options: ReadOptions) -> LogRows:
    _, _, line, delimiter = _find_header(text, options)
    with delimited_rows(text, delimiter, file, line - 1) as reader:
        header = [cell.strip() for cell in next(reader, [])]
        first = [[cell.strip() for cell in row] for row in islice(reader, SAMPLE_ROWS)]
    sample = [row for row in first if not is_filler(row) and row != header]
    layout = choose_layout(header, sample, options, file, line)
    if not sample and len(first) < SAMPLE_ROWS:
        raise InputError("there are no rows under the header", file, line)
    rows = LogRows(layout, file, True)
    with delimited_rows(text, delimiter, file, line - 1) as reader:
        next(reader)
        rows.add_delimited(reader)
    return rows


def _find_header(text: str, options: ReadOptions) -> _Header:
    """The line that names the most parts, or else the first that is as wide as the table."""
    lines = list(islice(io.StringIO(text[:_HEAD_SIZE]), _HEAD_LINES))
    best = _Header(0, 0, 1, ",")
    tables: list[tuple[int, _Header]] = []

    def names_input(cells: list[str]) -> bool:
        return bool(options.input) or "input" in map(role_of, cells)

    for delimiter in DELIMITERS:
        rows = {
            line: _cells(content, delimiter)
            for line, content in enumerate(lines, 1)
            if delimiter in content
        }
        filled = {line: sum(map(bool, cells)) for line, cells in rows.items() if any(cells)}
        if not filled:
            continue
        width, count = Counter(filled.values()).most_common(1)[0]
        for line in filled:
            header = _Header(header_score(rows[line], options), filled[line], line, delimiter)
            best = max(best, header, key=lambda one: (one.score, one.width))
            # What follows a header is data, however many known names it holds.
            if header.score >= _CONVINCING and header.width >= width and names_input(rows[line]):
                break
        line = next(line for line in filled if filled[line] >= width)
        tables.append((count * (width > 1), _Header(0, filled[line], line, delimiter)))
    if best.score >= _CONVINCING or not tables:
        return best
    return max(tables, key=lambda table: (table[0], table[1].width))[1]


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        row = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return []
    return [cell.strip() for cell in row]
