"""Whether the same bands come back on other samples, and which bands could stand in for them."""

import numpy as np
import xarray as xr
from scipy.spatial import KDTree

from bandlab.core.model import is_cube
from bandlab.core.wavelength import band_axis
from bandlab.criteria.scaling import unit_columns

# A band's near neighbours reach this share of the band count to either side.
_NEAR = 0.01


def neighbour_distance(spectra: xr.DataArray) -> float:
    """How far apart on the band axis two bands may lie and still count as the same choice."""
    ordered = "wavelength" in spectra.coords or is_cube(spectra)
    steps = np.diff(np.unique(band_axis(spectra)[0]))
    reach = round(_NEAR * spectra.sizes["band"]) if ordered and steps.size else 0
    return float((reach + 0.5) * np.median(steps)) if reach else 0.0


def stability(selected: xr.DataArray, distance: float) -> tuple[xr.DataArray, xr.DataArray]:
    """The share of splits that chose each band or a near neighbour, and the overall agreement.

    Agreement is the share of one split's bands that have a neighbour among another's, averaged
    over pairs of splits and rescaled so that random choices give 0 and equal choices 1.
    """
    selected = selected.transpose(..., "split", "band")
    place, chosen = band_axis(selected)[0], selected.to_numpy()
    near = np.zeros_like(chosen)
    for run in np.ndindex(chosen.shape[:-1]):
        nearest, _ = KDTree(place[chosen[run], None]).query(place[:, None])
        near[run] = nearest <= distance
    covered = selected.copy(data=near)
    n_splits = selected.sizes["split"]
    # Each split covers its own bands, so that one hit is taken off.
    by_others = (covered.sum("split") - covered) / max(n_splits - 1, 1)
    found = ((by_others * selected).sum("band") / selected.sum("band")).mean("split")
    chance = covered.mean(("split", "band"))
    agreement = ((found - chance) / (1 - chance).where(chance < 1)).fillna(1.0)
    return covered.mean("split"), agreement


def likeness(values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """How well each column could replace each chosen one, from 0 to 1, as ``(chosen, band)``.

    It is their partial correlation, given the other chosen columns: whether the two bring the
    same new information. Plain correlation would call nearly any two infrared bands alike.
    """
    centred = unit_columns(values - values.mean(axis=0))
    inverse = np.linalg.pinv(centred[:, chosen])
    weights = inverse @ centred
    beyond_all = np.sum((centred - centred[:, chosen] @ weights) ** 2, axis=0)
    # What a band has in the direction that only one chosen band spans.
    own = weights**2 / np.maximum(np.sum(inverse**2, axis=1, keepdims=True), np.finfo(float).tiny)
    alike = np.sqrt(own / (own + beyond_all + 1e-24))
    alike[:, chosen] = 0
    return alike
