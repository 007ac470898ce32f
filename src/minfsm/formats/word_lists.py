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
from minfsm.formats.reading import VERDICTS, excerpt

WORD_NAMES: Final = ("word", "words", "string", "sequence")
_ASCII: Final = 128


def parse_word_list(text: str, delimiter: str, file: str) -> Traces:
    words: list[str] = []
    verdicts: list[bool | None] = []
    lines: list[int] = []
    word_column = 0
    with delimited_rows(text, delimiter, file) as rows:
        for row in rows:
            label = row[1 - word_column] if len(row) == 2 else ""
            if label not in VERDICTS:
                cells = [cell.strip() for cell in row]
                if not any(cells) or cells[0].startswith("#") or cells[0].lower() == "sep=":
                    continue
                names = [cell.lower() in WORD_NAMES for cell in cells[:2]]
                label = cells[1 - word_column].lower() if len(cells) > 1 else ""
                label = label.partition(" #")[0].rstrip()
                if not words and len(cells) > 1 and any(names) and label not in VERDICTS:
                    word_column = names.index(True)
                    continue
                if label not in VERDICTS or any(cells[2:]):
                    found = excerpt(delimiter.join(row))
                    cause = f"expected a word and its label, as in 0110,+ or 01,- but found {found}"
                    raise InputError(cause, file, rows.line_num)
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
