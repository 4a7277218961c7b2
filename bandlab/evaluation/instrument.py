"""What an instrument allows, applied alike to the methods, the baselines and bands set by hand."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import xarray as xr
from sklearn.base import clone

from bandlab.core.observations import Observations
from bandlab.core.wavelength import band_axis
from bandlab.selection.band_selector import BandSelector
from bandlab.selection.base import Selection, Selector
from bandlab.selection.filters import filter_windows
from bandlab.selection.limits import in_range, within_limits


def restrict(data: xr.Dataset, allowed_ranges: Any, excluded_bands: Sequence[Any]) -> xr.Dataset:
    """Mark as bad what lies outside the ranges or is excluded: a band or a ``(low, high)`` pair."""
    if not len(allowed_ranges) and not len(excluded_bands):
        return data
    seen = Observations(data["spectra"])
    singles = [entry for entry in excluded_bands if not np.ndim(entry)]
    good = np.isin(
        np.arange(data.sizes["band"]), within_limits(seen, allowed_ranges, singles).usable
    )
    axis = band_axis(data)[0]
    for low, high in (sorted(entry) for entry in excluded_bands if np.ndim(entry)):
        good &= ~in_range(axis, low, high)
    return data.assign_coords(good=("band", good))


class GivenBands(Selector):
    """The bands with these numbers, whatever the data."""

    def __init__(self, n_features_to_select: None = None, *, bands: Sequence[int] = ()) -> None:
        self.n_features_to_select = n_features_to_select
        self.bands = bands

    def _select(self, data: Observations) -> Selection:
        return Selection(np.flatnonzero(np.isin(data.spectra["band"], self.bands)), 0, xr.Dataset())


class ThroughFilters(BandSelector):
    """Another selector's bands, each averaged over a filter as :class:`BandSelector`'s are."""

    _parameter_constraints: ClassVar[dict[str, Any]] = Selector._parameter_constraints

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        selector: Any = None,
        filter_width: float = 0.0,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.selector = selector
        self.filter_width = filter_width

    def _select(self, data: Observations) -> Selection:
        inner = clone(self.selector).set_params(n_features_to_select=self.n_features_to_select)
        found = inner._select(data)
        windows = filter_windows(band_axis(data.spectra)[0], self.filter_width or 0)
        self.windows_ = [data.usable[windows[band]] for band in np.sort(found.bands)]
        return found


def through_filters(selector: Selector, width: float | None) -> Selector:
    """The selector as it is, or behind filters if they have a width."""
    return ThroughFilters(selector=selector, filter_width=width) if width else selector
