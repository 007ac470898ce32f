"""Symbols as small integers, and the one rule for when two outputs can share a slot."""

from collections.abc import Sequence
from typing import Final, final

from mypy_extensions import i64

from minfsm.core.columns import Column, fits_columns, is_plain, to_fields, unify

UNKNOWN: Final = -1
CLASH: Final = -2

# A DFA's output alphabet is always these two, in this order.
REJECT: Final = 0
ACCEPT: Final = 1
LABELS: Final = ("-", "+")


@final
class Alphabet:
    def __init__(self, symbols: Sequence[str] = (), columns: Sequence[Column] = ()) -> None:
        self.columns: tuple[Column, ...] = tuple(columns)
        self.symbols: list[str] = []
        self.codes: dict[str, int] = {}
        # True once a symbol has an unspecified field: different codes may then be compatible.
        self.partial = False
        self.joins: dict[int, int] = {}
        for symbol in symbols:
            self.code(symbol)

    def __len__(self) -> int:
        return len(self.symbols)

    def __reduce__(self) -> tuple[object, ...]:
        return Alphabet, (self.symbols, self.columns)

    def code(self, symbol: str) -> i64:
        """The symbol's number; a new symbol takes the next one."""
        known = self.codes.get(symbol)
        if known is not None:
            return known
        self.codes[symbol] = len(self.symbols)
        self.symbols.append(symbol)
        if not (self.partial or is_plain(self.columns)) and fits_columns(symbol, self.columns):
            self.partial = None in to_fields(symbol, self.columns)
        return len(self.symbols) - 1

    def join(self, first: i64, second: i64) -> i64:
        """The output that says all that both do, or CLASH. It may be a new symbol.

        Outputs that are compatible in pairs are compatible all together.
        """
        if first == second or second == UNKNOWN:
            return first
        if first == UNKNOWN:
            return second
        if not self.partial:
            return CLASH
        pair = int(first << 31 | second)
        known = self.joins.get(pair)
        if known is not None:
            return known
        symbol = unify(self.symbols[first], self.symbols[second], self.columns)
        joined: i64 = CLASH if symbol is None else self.code(symbol)
        self.joins[pair] = joined
        return joined
