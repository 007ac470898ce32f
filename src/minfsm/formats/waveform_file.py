"""A VCD, FST or GHW file, through pywellen: its signals by name, and their changes."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from minfsm.core.errors import InputError, require
from minfsm.core.wording import show_symbol

MOST_BITS = 4096

# The parser stores every signal's values, chosen or not.
_MOST_BITS_PARSED = 1 << 24
_MOST_LISTED = 30
_CHUNK = 1 << 16
_RANGE = re.compile(r"(.+?) ?\[([0-9]{1,9}):([0-9]{1,9})\]")

_REHEARSAL = """
import sys, pywellen
for variable in pywellen.Waveform(sys.argv[1], multi_threaded=False).all_vars():
    if any(variable.name in name for name in sys.argv[2:]):
        variable.signal
"""

Change = tuple[int, int | str]
"""A time and the value from then on: a number, or its bits if one of them is not 0 or 1."""


class Signal(NamedTuple):
    name: str
    full_name: str
    width: int
    values: Any

    def changes(self) -> Iterator[list[Change]]:
        """In chunks, so that memory does not grow with the waveform."""
        for start in range(0, len(self.values), _CHUNK):
            yield self.values[start : start + _CHUNK]

    def changes_at(self, time: int) -> bool:
        return time > 0 and bool(self.values.value_at(time) != self.values.value_at(time - 1))


class WaveformFile:
    def __init__(self, path: str, wanted: Sequence[str]) -> None:
        """`wanted` has the names that `signal` will be asked for."""
        require("pywellen", "waveforms", "reading a waveform")
        import pywellen

        self.path = path
        with open(path, "rb") as stream:
            is_text = stream.read(256).lstrip().startswith(b"$")
            stream.seek(max(0, os.path.getsize(path) - 2 * MOST_BITS))
            ending = stream.read()
        if not is_text:
            self._rehearse(wanted)
        elif re.search(rb"\n[bBrR]\S*\Z", ending):
            # The parser would pass over a last value that lacks its signal.
            raise self._damaged("it ends in the middle of a value")
        with self._parsing():
            # One thread keeps the process safe to fork, and is not the slow part.
            self._waveform = pywellen.Waveform(path, multi_threaded=False)
            self._variables = self._waveform.all_vars()
        if any((variable.bitwidth or 0) > _MOST_BITS_PARSED for variable in self._variables):
            raise self._damaged(f"a signal is declared with over {_MOST_BITS_PARSED:,} bits")

    def _rehearse(self, wanted: Sequence[str]) -> None:
        """Load in another process first: a damaged length in a binary file makes Rust abort."""
        import subprocess

        command = [sys.executable, "-P", "-c", _REHEARSAL, self.path, *wanted]
        # Status 1 is an exception, which loading here will raise again.
        if subprocess.run(command, capture_output=True, check=False).returncode not in (0, 1):
            raise self._damaged("a block has an impossible length")

    def names(self) -> list[str]:
        return list(dict.fromkeys(variable.name for variable in self._variables))

    def listing(self, variables: Sequence[Any] = ()) -> str:
        names = [variable.full_name for variable in variables or self._variables]
        shown = ", ".join(map(show_symbol, names[:_MOST_LISTED])) or "none"
        more = len(names) - _MOST_LISTED
        return f"{shown} and {more:,} more" if more > 0 else shown

    def time(self, ticks: int) -> str:
        scale = self._waveform.timescale
        if scale is None or str(scale.unit) == "unknown":
            return f"time {ticks}"
        exact = f"time {ticks * scale.factor} {scale.unit}"
        return exact if scale.factor == 1 else f"{exact} (#{ticks})"

    def signal(self, name: str, option: str) -> Signal:
        """The signal with this full name, or whose name ends with these parts.

        A wire that passes through a port is dumped once in each scope. Such copies never differ,
        so they count as one.
        """
        candidates = self._matching(name)
        if not candidates:
            raise InputError(
                f"{option}: there is no signal {show_symbol(name)}; "
                f"the candidates are {self.listing(self._most_like(name))}",
                self.path,
            )
        first = self._load(candidates[0], option)
        for other in candidates[1:]:
            if str(other.signal_id) != str(candidates[0].signal_id) and not (
                other.bitwidth == first.width and _same_changes(first, self._load(other, option))
            ):
                raise InputError(
                    f"{option}: {show_symbol(name)} is ambiguous; "
                    f"the candidates are {self.listing(candidates)}",
                    self.path,
                )
        return first

    def _matching(self, name: str) -> list[Any]:
        exact = [variable for variable in self._variables if variable.full_name == name]
        found = exact or [each for each in self._variables if each.full_name.endswith(f".{name}")]
        if not found and (whole := _RANGE.fullmatch(name)):
            width = abs(int(whole[2]) - int(whole[3])) + 1
            return [each for each in self._matching(whole[1]) if each.bitwidth == width]
        return found

    def _most_like(self, name: str) -> list[Any]:
        from difflib import get_close_matches

        names = {each.name.lower() for each in self._variables}
        close = get_close_matches(name.rpartition(".")[2].lower(), names)
        return sorted(self._variables, key=lambda each: each.name.lower() not in close)

    def _load(self, variable: Any, option: str) -> Signal:
        shown = f"{option}: {show_symbol(variable.full_name)}"
        if not (variable.is_bit_vector and variable.bitwidth):
            raise InputError(f"{shown} is a real, a string or an event, not bits", self.path)
        if variable.bitwidth > MOST_BITS:
            raise InputError(f"{shown} is wider than the limit of {MOST_BITS:,} bits", self.path)
        with self._parsing():
            return Signal(variable.name, variable.full_name, variable.bitwidth, variable.signal)

    @contextmanager
    def _parsing(self) -> Iterator[None]:
        """Turn the parser's errors, panics and warnings into InputError.

        Rust prints the last two straight to the process's output, so that is diverted meanwhile.
        """
        with tempfile.TemporaryFile() as printed:
            try:
                with _diverted(1, printed.fileno()), _diverted(2, printed.fileno()):
                    yield
            except BaseException as error:
                # A panic's class derives from BaseException, and cannot be imported.
                if isinstance(error, RuntimeError):
                    raise self._damaged(str(error)) from None
                if type(error).__name__ == "PanicException":
                    raise self._damaged("a declaration or a value is malformed") from None
                raise
            printed.seek(0)
            if back := re.search(rb"time decreased from (\d+) to (\d+)", printed.read(_CHUNK)):
                raise self._damaged(f"time runs backwards from #{int(back[1])} to #{int(back[2])}")

    def _damaged(self, cause: str) -> InputError:
        cause = " ".join(cause.split())[:200].encode("unicode_escape").decode()
        return InputError(f"the waveform is damaged or cut short: {cause}", self.path)


def _same_changes(first: Signal, second: Signal) -> bool:
    return len(first.values) == len(second.values) and all(
        ours == theirs for ours, theirs in zip(first.changes(), second.changes(), strict=True)
    )


@contextmanager
def _diverted(descriptor: int, to: int) -> Iterator[None]:
    saved = os.dup(descriptor)
    os.dup2(to, descriptor)
    try:
        yield
    finally:
        os.dup2(saved, descriptor)
        os.close(saved)
