"""The syntax of a proof. Statements are read one at a time, and none is kept once checked."""

import json
import re
from collections.abc import Iterator
from time import monotonic

from minfsm.core.errors import InputError
from minfsm.formats.text import FilePath, file_name, lines_of, read_text

VERSION = 1

# Every repetition is possessive, so matching takes linear time and constant memory.
_NUMBER = r"([0-9]{1,9})"
_SYMBOL = r'"(?:[^"\\]++|\\.)*+"'
_WORD = rf"((?:\s*+{_SYMBOL})*+)"


class _Form:
    def __init__(self, usage: str, pattern: str) -> None:
        self.usage = usage
        self.pattern = re.compile(pattern.replace(" ", r"\s++") + r"\s*+(?:#.*)?")


_HEADER = _Form("minfsm proof VERSION", f"minfsm proof {_NUMBER}")
_CLAIM = _Form("at least N states by clique|cases", f"at least {_NUMBER} states? by (clique|cases)")
_PREFIX = _Form('prefix N [after N]: "INPUT"...', f"prefix {_NUMBER}(?: after {_NUMBER})?:{_WORD}")
_DIFFER = _Form(
    'differ N N on "INPUT"...: "OUTPUT" "OUTPUT"',
    f"differ {_NUMBER} {_NUMBER} on{_WORD}: ({_SYMBOL} {_SYMBOL})",
)
_SPLIT = _Form("split DEPTH CASE N", f"split {_NUMBER} {_NUMBER} {_NUMBER}")
_ONE_SYMBOL = re.compile(_SYMBOL)


class ProofFile:
    def __init__(self, path: FilePath, deadline: float) -> None:
        self.name = file_name(path)
        self.line = 0
        self._deadline = deadline
        self._lines = lines_of(read_text(path))
        self._advance()
        version = int(self._match(_HEADER)[1])
        if version != VERSION:
            raise self._error(f"the proof's version is {version}, and this minfsm reads {VERSION}")
        self._advance()
        claim = self._match(_CLAIM)
        self.states, self.method = int(claim[1]), claim[2]
        self._advance()

    def prefixes(self) -> Iterator[tuple[int, int | None, Iterator[str]]]:
        """Each prefix's number, that of the prefix it extends, and the inputs that it adds."""
        while self._statement.startswith("prefix"):
            number, after, word = self._match(_PREFIX).groups()
            yield int(number), None if after is None else int(after), self._symbols(word)
            self._advance()

    def differences(self) -> Iterator[list[tuple[int, Iterator[str], str]]]:
        """For both prefixes of each pair: its number, the suffix, and the output after that."""
        while self._statement:
            *numbers, suffix, outputs = self._match(_DIFFER).groups()
            sides = zip(numbers, self._symbols(outputs), strict=True)
            yield [(int(number), self._symbols(suffix), output) for number, output in sides]
            self._advance()

    def splits(self) -> Iterator[tuple[int, int, int]]:
        """Each split's depth, the case above that it lies in, and the number of its prefix."""
        while self._statement:
            depth, case, number = self._match(_SPLIT).groups()
            yield int(depth), int(case), int(number)
            self._advance()

    def check_time(self) -> None:
        if monotonic() > self._deadline:
            raise self._error("the check reached its time limit here (--time-limit)")

    def _advance(self) -> None:
        """Go to the next statement, which is empty at the end of the file."""
        for text in self._lines:
            self.line += 1
            self.check_time()
            self._statement = text.strip()
            if self._statement and self._statement[0] != "#":
                return
        self._statement = ""

    def _match(self, form: _Form) -> re.Match[str]:
        match = form.pattern.fullmatch(self._statement)
        if match is None:
            found = f"{self._statement[:40]!r}" if self._statement else "the end of the file"
            raise self._error(f"a proof has `{form.usage}` here, not {found}")
        return match

    def _symbols(self, word: str) -> Iterator[str]:
        for match in _ONE_SYMBOL.finditer(word):
            try:
                yield json.loads(match[0])
            except ValueError:
                raise self._error(f"{match[0][:40]!r} is not a JSON string") from None

    def _error(self, cause: str) -> InputError:
        return InputError(cause, self.name, self.line)
