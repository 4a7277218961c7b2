"""The order of files whose names hold numbers."""

import re


def natural_key(name: str) -> list[str | float]:
    """What to sort by so that B2 comes before B10, and 450.25 before 450.5.

    >>> sorted(["B10", "b2", "450.5nm", "450.25nm"], key=natural_key)
    ['450.25nm', '450.5nm', 'b2', 'B10']
    """
    parts = re.split(r"(\d+(?:\.\d+)?)", name.lower())
    return [float(part) if place % 2 else part for place, part in enumerate(parts)]
