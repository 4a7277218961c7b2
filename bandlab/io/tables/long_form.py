"""Widen a long table, which has one row for each sample and wavelength."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bandlab.core.errors import BandlabError
from bandlab.io.options import ask
from bandlab.io.tables.columns import stray_text
from bandlab.io.tables.grid import Grid
from bandlab.io.tables.names import is_count, names_axis

_FEWEST_BANDS = 3
_MOST_COLUMNS = 30


def widened(names: list[str], body: Grid) -> tuple[list[str], Grid, list[str]] | None:
    """The names, the cells and the axis's title with one row a sample, if the table is long."""
    axes = [place for place, name in enumerate(names[:_MOST_COLUMNS]) if names_axis(name)]
    if len(axes) != 1 or len(names) > _MOST_COLUMNS:
        return None
    (axis,) = axes
    body = body.take(np.flatnonzero(body.is_number[:, axis]))
    band, wavelengths = pd.factorize(body.numbers[:, axis])
    if len(wavelengths) < _FEWEST_BANDS or np.median(np.bincount(band)) < 2:
        return None
    others = [c for c in range(len(names)) if c != axis and not is_count(body.numbers[:, c])]
    # What describes a sample has at most one value a sample; what was measured has more.
    n_samples = np.bincount(band).max()
    measured = [c for c in others if len(np.unique(body.numbers[:, c])) > n_samples]
    about = [column for column in others if column not in measured]
    if len(measured) != 1 or not about:
        raise _refusal(names[axis], "one column of values, and one that names the sample")
    keys = np.column_stack([body.codes[:, about] * body.is_text[:, about], body.numbers[:, about]])
    sample = pd.DataFrame(keys).groupby([*range(2 * len(about))], sort=False, dropna=False).ngroup()
    sample = sample.to_numpy()
    if pd.Index(sample * len(wavelengths) + band).has_duplicates:
        raise _refusal(names[axis], "a name of its own for each spectrum")
    for row in np.flatnonzero(stray_text(body.take(columns=measured)))[:1]:
        raise _refusal(names[axis], f"a number in {body.place(row, measured[0])}")
    first = body.take(np.unique(sample, return_index=True)[1], about)
    wide = Grid.blank(first.rows, len(about) + len(wavelengths), body.decimal, body.grouping)
    wide.codes = wide.codes.astype(body.codes.dtype)
    wide.numbers[:, : len(about)], wide.codes[:, : len(about)] = first.numbers, first.codes
    wide.numbers[sample, len(about) + band] = body.numbers[:, measured[0]]
    # An exponent keeps 1.125 from being taken for thousands where decimals have a comma.
    headers = [names[column] for column in about] + [f"{value:.15e}" for value in wavelengths]
    return headers, replace(wide, words=body.words), [names[axis]]


def _refusal(title: str, need: str) -> BandlabError:
    return BandlabError(
        f"{title!r} repeats its values as in a long table, which needs {need}; if each row is a "
        f"sample, give {ask('samples_in', 'rows')}"
    )
