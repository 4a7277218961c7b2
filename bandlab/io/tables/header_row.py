"""Find the row of names or wavelengths under whatever an instrument or a person wrote above it."""

import numpy as np

from bandlab.io.tables.columns import is_no_value
from bandlab.io.tables.grid import Grid, count, numbers_in
from bandlab.io.tables.names import (
    LONG_AXIS,
    counts_from_start,
    is_marked,
    is_ordered,
    names_axis,
    names_id,
    parse_numbered,
    parse_role,
    restart,
    states_axis,
)

_ROWS_COMPARED = 50
_MOST_PREAMBLE_ROWS = 200


def dense_rows(grid: Grid) -> np.ndarray:
    """The rows with over half as many numbers as the row that a typical number stands in."""
    counts = count(grid.is_number, axis=1)
    ranked = np.sort(counts)
    typical = ranked[np.searchsorted(ranked.cumsum(), ranked.sum() / 2)]
    return np.flatnonzero(2 * counts > typical)


def find_header(grid: Grid, dense: np.ndarray) -> int | None:
    """The row that names the columns, if there is one."""
    named = _text_header(grid, dense[0])
    if named is not None and _has_own_bands(grid.texts(named)):
        return named
    # Pixel numbers or integration times may come first, with the wavelengths under them.
    counting = []
    for place, row in enumerate(dense[:3]):
        if _is_axis_row(grid, row, dense[place + 1 :], alone=named is None and not place):
            if not counts_from_start(numbers_in(grid.numbers[row])):
                return row
            counting.append(row)
    return counting[0] if counting else named


def _has_own_bands(names: list[str]) -> bool:
    """Whether a row of text has wavelengths with units, or the roles that bandlab writes."""
    some = names[:: 1 + len(names) // 100]
    with_unit = sum(bool(parts and parts.unit) for parts in map(parse_numbered, some))
    return 2 * with_unit > len(some) or is_marked(names)


def _text_header(grid: Grid, first: int) -> int | None:
    """The row above the numbers that names the most columns; a row of units names none."""
    needed = grid.take(slice(first, first + 1)).filled.sum()
    best, most = None, 0
    for row in range(max(0, first - _MOST_PREAMBLE_ROWS), first):
        cells = [cell for cell in grid.texts(row) if cell and not is_no_value(cell)]
        if 2 * len(cells) <= needed or cells[0].startswith((";;", "sep=")):
            continue
        distinct = {cell for cell in cells if not (cell[0] in "[(" and cell[-1] in ")]")}
        score = min(len(distinct), needed) - 2 * grid.take([row]).is_number.sum() / needed
        if score >= most:
            best, most = row, score
    return best


def _is_axis_row(grid: Grid, row: int, later: np.ndarray, *, alone: bool) -> bool:
    """Whether a row of numbers is unlike the spectra under it, in the way that an axis is."""
    here, below = grid.take([row]), grid.take(later[:_ROWS_COMPARED])
    columns = np.flatnonzero(np.isfinite(here.numbers[0]))
    columns = columns[: restart(here.numbers[0, columns])]
    values, others = here.numbers[0, columns], below.numbers[:, columns]
    if len(np.unique(values)) < 0.9 * len(values):
        return False
    ordered = is_ordered(values)
    if ordered and len(values) >= LONG_AXIS:
        alike = [is_ordered(numbers_in(other)) for other in others]
        if 2 * sum(alike) <= len(alike):
            return True
    if not len(later) or not len(values):
        return False
    others = np.where(np.isinf(others), np.nan, others)
    low, high = np.fmin.reduce(others), np.fmax.reduce(others)
    reach = np.maximum(3 * (high - low), 0.5 * np.maximum(np.abs(low), np.abs(high)))
    apart = ((values < low - reach) | (values > high + reach)).mean() >= 0.75
    if not alone:
        return bool(apart and ordered and len(values) >= LONG_AXIS)
    over_numbers = (~here.is_number[0] & (below.is_number.mean(axis=0) > 0.5)).any()
    titled = any(
        names_id(name) or names_axis(name) or parse_role(name)
        for name in grid.texts(row, ~here.is_number[0] & below.filled.any(axis=0))
    )
    if over_numbers or titled:
        return bool(apart or ordered or (titled and here.is_text.any()))
    return bool(apart and (ordered or len(values) < LONG_AXIS) and values.min() > 0)


def axis_statements(grid: Grid, start: int) -> list[str]:
    """The lines above a row that say what the axis is, as ``X Units: nm`` does; nearest first."""
    above = grid.take(slice(max(0, start - _MOST_PREAMBLE_ROWS), start), slice(4))
    lines = (" ".join(above.texts(row)).strip() for row in reversed(range(above.shape[0])))
    return [line for line in lines if states_axis(line)]
