"""Let selectors and transformers from other libraries work on labelled tables with bad bands."""

from copy import copy
from typing import Any

import numpy as np
import xarray as xr
from sklearn.base import clone

from bandlab.core.blocks import complete_rows
from bandlab.core.errors import BandlabError
from bandlab.core.observations import Observations
from bandlab.selection.base import Selection, Selector
from bandlab.selection.preprocessing import Preprocessor, bands_needed
from bandlab.selection.preprocessing.corrections import map_spectra

_COUNT_PARAMETERS = ("n_features_to_select", "k", "max_features")
# Of a larger cube, a step learns from pixels at even intervals.
_MOST_PIXELS = 50_000


class OutsideSelector(Selector):
    """Any scikit-learn selector, fitted on the usable bands as a plain array."""

    def __init__(self, n_features_to_select: int | None = None, *, selector: Any = None) -> None:
        self.n_features_to_select = n_features_to_select
        self.selector = selector

    def _select(self, data: Observations) -> Selection:
        self.selector_ = clone(self.selector)
        if self.n_features_to_select is not None:
            names = [name for name in _COUNT_PARAMETERS if name in self.selector.get_params()]
            if not names:
                raise BandlabError("this selector takes no band count; leave n_bands out")
            self.selector_.set_params(**{names[0]: self.n_features_to_select})
        self.selector_.fit(data.samples.values, data.samples.target)
        return Selection(self.selector_.get_support(indices=True), 0, xr.Dataset())


class OutsideStep(Preprocessor):
    """Any scikit-learn transformer that turns each band into one band."""

    def __init__(self, step: Any = None) -> None:
        self.step = step

    def bands_read(self, selected: np.ndarray) -> np.ndarray:
        return self.usable_[bands_needed(self.step_, np.isin(self.usable_, selected))]

    def _learn(self, spectra: xr.DataArray, labelled: bool) -> None:
        seen, grid = Observations(spectra), spectra.shape[:-1]
        wanted = np.zeros(grid, dtype=bool)
        wanted.flat[:: -(-wanted.size // _MOST_PIXELS) if len(grid) == 2 else 1] = True
        self.usable_ = seen.usable
        self.step_ = clone(self.step).fit(seen.gather(wanted).values)

    def _apply(self, spectra: xr.DataArray) -> xr.DataArray:
        # A copy, so that a lazy result does not change if this step is fitted again.
        return spectra.copy(deep=False, data=map_spectra(spectra, copy(self)._change))

    def _change(self, block: Any) -> np.ndarray:
        """Bands that are not usable come out missing, as do spectra that lack any other."""
        table = np.asarray(block, dtype=float).reshape(-1, block.shape[-1])
        values, usable = np.full(table.shape, np.nan), table[:, self.usable_]
        if (complete := complete_rows(usable)).any():
            changed = np.asarray(self.step_.transform(usable[complete]))
            if changed.shape[1] != len(self.usable_):
                raise BandlabError(
                    f"{type(self.step).__name__} changes the number of bands, so they can no "
                    "longer be told apart; put it in the estimator, or cut ranges with RangeCut"
                )
            values[np.ix_(complete, self.usable_)] = changed
        return values.reshape(block.shape)
