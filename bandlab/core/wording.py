"""Counts in a sentence."""

from typing import SupportsInt


def counted(count: SupportsInt, noun: str) -> str:
    """A count and its noun.

    >>> counted(1, "band"), counted(2151, "band")
    ('1 band', '2,151 bands')
    """
    return f"{int(count):,} {noun}{'' if int(count) == 1 else 's'}"
