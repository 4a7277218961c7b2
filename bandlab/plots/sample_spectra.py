"""A table's spectra, coloured by their target."""

from itertools import pairwise

import numpy as np
import pandas as pd
import plotly.colors
import plotly.graph_objects as go
import xarray as xr

from bandlab.core.target import as_target, class_names
from bandlab.core.wavelength import band_axis
from bandlab.plots.images import class_colours
from bandlab.plots.names import short, value_title
from bandlab.plots.spectrum import broken_at_gaps, good_values
from bandlab.plots.style import BLUE, GREY, new_figure

_MOST_SPECTRA, _MOST_POINTS = 120, 60_000
_MOST_CLASSES, _LEVELS = 20, 5


def spectra_figure(data: xr.Dataset) -> go.Figure:
    """Some spectra from all over a table, in a colour for each class or fifth of a quantity."""
    spectra = data["spectra"]
    most = min(_MOST_SPECTRA, max(10, _MOST_POINTS // spectra.shape[1]))
    rows = np.unique(np.linspace(0, len(spectra) - 1, most).round().astype(int))
    target = as_target(data["target"], spectra) if "target" in data else None
    if target is not None and target.attrs["kind"] == "classes":
        rows = _with_every_class(rows, target)
    values = good_values(spectra[rows])
    axis, axis_title = band_axis(spectra)
    figure = new_figure(
        height=480,
        title={"text": f"{len(rows):,} of {len(spectra):,} spectra", "font_size": 13, "x": 0.5},
        xaxis_title=axis_title,
        yaxis_title=value_title(spectra),
        showlegend="target" in data,
    )
    codes, names, colours = np.zeros(len(rows), dtype=int), [""], [BLUE]
    if target is not None:
        codes, names, colours = _levels(target[rows])
        name = (
            target["output"].item(0) if "output" in target.coords else target.attrs.get("long_name")
        )
        figure.update_layout(legend_title_text=short(str(name or "Target")))
    for code in np.unique(codes):
        lines = [broken_at_gaps(axis, spectrum) for spectrum in values[codes == code]]
        joined = {key: np.concatenate([[*line[key], np.nan] for line in lines]) for key in "xy"}
        name, colour = (names[code], colours[code]) if code >= 0 else ("Other or none", GREY)
        line = {"color": colour, "width": 1}
        figure.add_scatter(**joined, mode="lines", line=line, opacity=0.7, name=short(name))
    return figure


def _with_every_class(rows: np.ndarray, target: xr.DataArray) -> np.ndarray:
    """These rows, and the first of each class that they miss, while the legend has room."""
    codes, classes = pd.factorize(target.to_numpy(), sort=True)
    missed = np.setdiff1d(np.arange(min(len(classes), _MOST_CLASSES)), codes[rows])
    return np.union1d(rows, np.array([np.argmax(codes == code) for code in missed], dtype=int))


def _levels(target: xr.DataArray) -> tuple[np.ndarray, list[str], list[str]]:
    """Each sample's level, or -1, and each level's name and colour."""
    values = target.to_numpy().reshape(len(target), -1)[:, 0]
    if target.attrs["kind"] == "classes":
        codes, classes = pd.factorize(values, sort=True)
        codes[codes >= _MOST_CLASSES] = -1
        return codes, class_names(target, classes), class_colours(target, classes)
    colours = plotly.colors.sample_colorscale("Viridis", np.linspace(0, 0.9, _LEVELS))
    present = pd.notna(values)
    if not present.any():
        return np.full(len(values), -1), [], colours
    edges = np.unique(np.quantile(values[present].astype(float), np.linspace(0, 1, _LEVELS + 1)))
    texts = _told_apart(edges)
    names = [f"{low} to {high}" for low, high in pairwise(texts)] or texts
    return np.where(present, np.searchsorted(edges[1:-1], values), -1), names, colours


def _told_apart(numbers: np.ndarray) -> list[str]:
    """Distinct numbers to four digits, or to as many more as keep them distinct."""
    for digits in range(4, 18):
        texts = [f"{number:.{digits}g}" for number in numbers]
        if len(set(texts)) == len(texts):
            break
    return texts
