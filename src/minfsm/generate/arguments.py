"""Checks on what the generators are asked for, and their random streams."""

from collections.abc import Sequence
from random import Random

from minfsm.core.errors import InputError

MOST_TRANSITIONS = 2_000_000
MOST_STEPS = 100_000_000


def check_whole(name: str, value: object, least: int, most: int) -> None:
    if not (isinstance(value, int) and least <= value <= most):
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}")


def check_share(name: str, value: object) -> None:
    if not (isinstance(value, int | float) and 0 <= value <= 1):
        raise InputError(f"{name} must be a share from 0 to 1, not {value!r}")


def check_kind(kind: str, kinds: Sequence[str]) -> None:
    if kind not in kinds:
        raise InputError(f"kind must be one of {', '.join(kinds)}, not {kind!r}")


def check_amount(amount: int, most: int, what: str) -> None:
    if amount > most:
        raise InputError(f"that takes up to {amount:,} {what}; the limit is {most:,}")


def stream(seed: int, purpose: str) -> Random:
    """A stream for each purpose, so that one seed may serve both a machine and its traces."""
    check_whole("seed", seed, 0, 2**62)
    return Random(f"{purpose} {seed}")
