"""The three kinds of machine. One is never converted to another: that changes the minimum."""

from typing import Literal

Kind = Literal["dfa", "mealy", "moore"]
KINDS: tuple[Kind, ...] = ("dfa", "mealy", "moore")
KIND_NAMES = {"dfa": "DFA", "mealy": "Mealy machine", "moore": "Moore machine"}

Output = str | bool | None
"""A symbol, a DFA's verdict, or None for unknown."""
