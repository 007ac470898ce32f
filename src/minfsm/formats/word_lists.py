"""Word lists: `0110,+` a line, with or without a header such as `word,label`.

A character is a symbol, unless some word has spaces: then they separate the symbols of all.
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i32, i64

from minfsm.core.alphabet import UNKNOWN
from minfsm.core.errors import InputError
from minfsm.core.traces import RESET, Traces
from minfsm.formats.delimited import delimited_rows
from minfsm.formats.reading import LABEL_NAMES, VERDICTS, excerpt

_ASCII: Final = 128


def parse_word_list(text: str, delimiter: str, header: list[str], file: str) -> Traces:
    """Read the text. If there is a header, its names are given, in lower case."""
    words: list[str] = []
    verdicts: list[bool | None] = []
    lines: list[int] = []
    word_column = 1 if header and header[0] in LABEL_NAMES else 0
    with delimited_rows(text, delimiter, file) as rows:
        if header:
            # What stands above the header is a title.
            for row in rows:
                names = _names(row)
                if len(names) == 2 and names[1 - word_column] == header[1 - word_column]:
                    header = names
                    break
        for row in rows:
            label = row[1 - word_column] if len(row) == 2 else ""
            if label not in VERDICTS or row[0].startswith("# "):
                cells = _names(row)
                if not cells or cells[0].startswith(("#", "sep=")) or cells == header:
                    continue
                label = cells[1 - word_column].partition(" #")[0].rstrip() if cells[1:] else ""
                if label not in VERDICTS or len(cells) > 2:
                    raise InputError(
                        "expected a word and its label, as in 0110,+ or 01,- but found "
                        + excerpt(delimiter.join(row))
                        + ("" if words else "; put # before a title"),
                        file,
                        rows.line_num,
                    )
            words.append(row[word_column].strip())
            verdicts.append(VERDICTS[label])
            lines.append(rows.line_num)
    traces = Traces("dfa")
    traces.begin_file(file)
    if " " in text and any(" " in word for word in words):
        traces.notes.append("symbols are separated by spaces")
        for index, word in enumerate(words):
            traces.add_word(word.split(), verdicts[index], lines[index])
    else:
        _add_character_words(traces, words, verdicts, lines)
    return traces


def _names(row: list[str]) -> list[str]:
    """The cells trimmed and in lower case, without the empty ones at the end."""
    cells = [cell.strip().lower() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _add_character_words(
    traces: Traces, words: list[str], verdicts: list[bool | None], lines: list[int]
) -> None:
    ascii_codes = vec[i32]([UNKNOWN] * _ASCII)
    for index, word in enumerate(words):
        line: i64 = lines[index]
        traces.add_row(RESET, UNKNOWN, line)
        for position in range(i64(len(word))):
            char: i64 = ord(word[position])
            code = i64(ascii_codes[char]) if char < _ASCII else UNKNOWN
            if code == UNKNOWN:
                code = traces.inputs.code(word[position])
                if char < _ASCII:
                    ascii_codes[char] = i32(code)
            traces.add_row(code, UNKNOWN, line)
        traces.output[len(traces.output) - 1] = i32(traces.encode(verdicts[index]))
