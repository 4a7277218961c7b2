"""Tell the rows that are samples from units, repeated headers, totals and notes."""

import re

import numpy as np

from bandlab.core.errors import BandlabError
from bandlab.io.options import ask
from bandlab.io.tables.bands import Bands
from bandlab.io.tables.columns import stray_text
from bandlab.io.tables.grid import Grid, count, numbers_in
from bandlab.io.tables.names import LONG_AXIS, is_regular, names_axis
from bandlab.io.tables.numbers import reads_either_way, to_number
from bandlab.io.tables.table import Table, check_no_extra_cell, check_widths

_ABOUT_BANDS = re.compile(r"(?:fwhm|band ?width|bbl|bad bands?)(?:[ _(\[].*)?", re.I)
_PASSES = {"max": np.greater, "min": np.less}
_SUMMARY = re.compile(
    r"(?:grand |sub)?total|sum|summe|mean|average|avg|mittelwert|median|min(?:imum)?|max(?:imum)?"
    r"|s\.?d\.?|std\.? ?(?:dev)?\.?|stdev|standard deviation|count|平均值?|合计"
)


def sample_rows(table: Table, bands: Bands) -> tuple[Grid, str]:
    """The rows that hold a spectrum, and a list of the others."""
    body = table.body
    cells = body.take(columns=bands.columns)
    names = np.array(table.names, dtype=object)[bands.columns].tolist()
    keep, stray = count(cells.is_number, axis=1) > 0, stray_text(cells)
    n_stray = count(stray, axis=1)
    first = int(keep.argmax())
    labels = body.texts(slice(None), 0) if body.take(columns=[0]).is_text.any() else []
    for row in np.flatnonzero(~keep & (n_stray > max(1, len(bands.columns) / 2))):
        # Text all along is a line of units under the header, the header again, or else an error.
        keep[row] = row > first and cells.texts(row) != names
    if bands.wavelengths is not None:
        keep &= ~_describe_axis(table, names, cells, labels)
    last = len(keep) - 1
    while labels and last > first and (not keep[last] or _is_summary(labels, cells, last)):
        keep[last], last = False, last - 1
    if not keep.any():
        raise BandlabError("it has a header but no samples")
    for row in np.flatnonzero(keep & (n_stray > 0))[:1]:
        column = int(stray[row].argmax())
        _refuse_text(cells.texts(row, column)[0], cells.place(row, column))
    rows = np.flatnonzero(keep)
    mostly_numbers = np.flatnonzero(2 * count(body.is_number, axis=0) > len(rows))
    check_widths(body, rows, int(mostly_numbers.max(initial=bands.columns[-1])))
    check_no_extra_cell(table, rows)
    left = body.rows[~keep].tolist()
    word = ("column" if body.turned else "row") + "s" * (len(left) > 1)
    more = f" and {len(left) - 8} more" if len(left) > 8 else ""
    return body.take(rows), f"{word} {', '.join(map(str, left[:8]))}{more}" if left else ""


def _is_summary(labels: list[str], cells: Grid, row: int) -> bool:
    """Whether a last row sums up the others, and is no sample called Max or from the state SD."""
    label = labels[row].casefold().rstrip(":")
    if label in _PASSES:
        above = [at for at in range(row) if not _SUMMARY.fullmatch(labels[at].casefold())]
        return not _PASSES[label](cells.numbers[above, 0], cells.numbers[row, 0]).any()
    return bool(_SUMMARY.fullmatch(label)) and labels.index(labels[row]) == row


def _describe_axis(table: Table, names: list[str], cells: Grid, labels: list[str]) -> np.ndarray:
    """The rows that give the axis again, in the same unit or in another, or the bands' widths."""
    ends = np.array([to_number(name, cells.decimal) for name in (names[0], names[-1])])
    first, last = (np.abs(cells.numbers[:, at] - ends[at]) for at in (0, -1))
    near = np.maximum(first, last) <= 0.1 * np.ptp(ends)
    again = np.zeros(len(near), dtype=bool)
    if near.any() and len(names) > 1:
        axis = np.array([to_number(name, cells.decimal) for name in names])
        again[near] = (cells.numbers[near] == axis).all(axis=1)
    others = [
        row
        for row in np.flatnonzero(near & ~again).tolist()
        if len(names) >= LONG_AXIS and is_regular(numbers_in(cells.numbers[row]))
    ]
    titles = tuple(title for title in table.captions[:1] if cells.turned and names_axis(title))
    for row, label in enumerate(labels if cells.turned else labels[:3]):
        if _ABOUT_BANDS.fullmatch(label):
            again[row] = True
        elif not again[row] and names_axis(label):
            steps = np.sign(np.diff(numbers_in(cells.numbers[row])))
            again[row] = len(steps) > 1 and max((steps >= 0).mean(), (steps <= 0).mean()) > 0.95
            others += [row] * bool(again[row] and label.startswith(titles))
    # Right under the header, rounded wavelengths may stand beside the exact ones.
    for row in (row for row in others if row or not again[row]):
        raise BandlabError(
            f"the spectra have different wavelengths (see {cells.place(row, 0)}); "
            "resample them to one axis"
        )
    return again


def _refuse_text(text: str, place: str) -> None:
    remedy = "write a number there or leave the cell empty"
    if reads_either_way(text):
        remedy = f"name the decimal mark with {ask('decimal', ',')} or {ask('decimal', '.')}"
    raise BandlabError(f"{place} holds {text[:40]!r} where a number should be; {remedy}")
