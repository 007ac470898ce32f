"""How symbols, words and counts appear in messages."""

import json
from collections.abc import Sequence

from minfsm.core.kinds import Output

_LONGEST_WORD_SHOWN = 40


def show_symbol(symbol: str) -> str:
    """The symbol itself, quoted only where it would be misread or could steer a terminal."""
    if not symbol.isprintable():
        return json.dumps(symbol)
    if symbol in ("", "-", "?") or any(mark in symbol for mark in ' /"'):
        return json.dumps(symbol, ensure_ascii=False)
    return symbol


def show_output(output: Output) -> str:
    if output is None:
        return "unknown"
    if isinstance(output, bool):
        return "accept" if output else "reject"
    return show_symbol(output)


def show_word(word: Sequence[str]) -> str:
    if not word:
        return "the empty input"
    if len(word) <= _LONGEST_WORD_SHOWN:
        return " ".join(map(show_symbol, word))
    half = _LONGEST_WORD_SHOWN // 2
    return f"{show_word(word[:half])} ... {show_word(word[-half:])} ({len(word):,} inputs)"


def show_share(share: float) -> str:
    """A percentage that is 0% or 100% only if it is exactly that."""
    if share in (0, 1):
        return f"{share:.0%}"
    return f"{min(max(share, 0.0001), 0.9999):.2%}"


def counted(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun}{'es' if noun.endswith(('ch', 's')) else 's'}"
