"""Sets of small integers, 64 to a word. Products are masked so that Python agrees with C."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u64

ALL: Final[u64] = 0xFFFF_FFFF_FFFF_FFFF
ONE: Final[u64] = 1


def count_bits(word: u64) -> i64:
    word -= (word >> 1) & 0x5555_5555_5555_5555
    word = (word & 0x3333_3333_3333_3333) + ((word >> 2) & 0x3333_3333_3333_3333)
    word = (word + (word >> 4)) & 0x0F0F_0F0F_0F0F_0F0F
    return i64(((word * 0x0101_0101_0101_0101) & ALL) >> 56)


def count_row(rows: vec[u64], row: i64, words: i64) -> i64:
    """The size of one of the sets that lie end to end in `rows`."""
    count: i64 = 0
    for at in range(row * words, (row + 1) * words):
        count += count_bits(rows[at])
    return count


def lowest_bit(word: u64) -> i64:
    """The position of the lowest set bit of a word that has one."""
    return count_bits(~word & (word - 1))


def bit(position: i64) -> u64:
    """The position's bit within its word."""
    return ONE << u64(position & 63)
