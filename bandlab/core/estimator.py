"""How selectors and clusterers take their input."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
import xarray as xr
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from bandlab.core.errors import BandlabError
from bandlab.core.model import as_spectra
from bandlab.core.observations import Observations


class SpectraEstimator(BaseEstimator):
    """A scikit-learn estimator that also takes cubes, labelled arrays and whole Datasets."""

    _requires_target: ClassVar[bool] = False

    def fitted_on(self) -> xr.Dataset | None:
        """The data that ``fit`` saw, for a dashboard. A pickled estimator leaves it behind."""
        if not hasattr(self, "_fit_input"):
            return None
        named = zip(("spectra", "target", "groups"), self._fit_input, strict=True)
        return xr.Dataset({name: array for name, array in named if array is not None})

    def _observe(self, X: Any, y: Any = None, groups: Any = None) -> Observations:
        """Check what ``fit`` was given, and remember its bands."""
        if isinstance(X, xr.Dataset):
            y = X.get("target") if y is None else y
            groups = X.get("groups") if groups is None else groups
        if y is None and self._requires_target:
            raise BandlabError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        data = Observations(self._remember_bands(X, fewest_samples=2), y, groups)
        self._fit_input = (data.given, data.target, data.groups)
        return data

    def _remember_bands(self, X: Any, fewest_samples: int = 1) -> xr.DataArray:
        """The spectra that ``fit`` was given, whose bands any later ones must have."""
        if is_labelled_or_cube(X):
            spectra = _spectra_in(X)
            self.n_features_in_ = spectra.shape[-1]
            self.__dict__.pop("feature_names_in_", None)
        else:
            values = validate_data(self, X, ensure_min_samples=fewest_samples)
            spectra = as_spectra(values).assign_coords(_column_coords(X))
        wavelengths = spectra.coords.get("wavelength")
        self._fit_wavelengths = None if wavelengths is None else wavelengths.to_numpy()
        return spectra

    def _like_fitted(self, X: Any) -> xr.DataArray:
        """New spectra, checked to have the bands that ``fit`` saw."""
        if not is_labelled_or_cube(X):
            return as_spectra(validate_data(self, X, reset=False))
        spectra = _spectra_in(X)
        if spectra.shape[-1] != self.n_features_in_:
            raise BandlabError(
                f"{type(self).__name__} was fitted on {self.n_features_in_} bands, "
                f"not {spectra.shape[-1]}"
            )
        fitted, given = self._fit_wavelengths, spectra.coords.get("wavelength")
        if fitted is not None and given is not None and not np.allclose(given, fitted, rtol=1e-3):
            raise BandlabError(f"{type(self).__name__} was fitted on other wavelengths than these")
        return spectra

    def __getstate__(self) -> dict[str, Any]:
        # A saved or shipped estimator must not carry the user's samples with it.
        return {key: value for key, value in super().__getstate__().items() if key != "_fit_input"}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self._requires_target
        return tags


def is_labelled_or_cube(X: Any) -> bool:
    """Whether this is input that scikit-learn's own checks would flatten or refuse."""
    return isinstance(X, xr.Dataset | xr.DataArray) or getattr(X, "ndim", None) == 3


def _spectra_in(X: Any) -> xr.DataArray:
    if not isinstance(X, xr.Dataset):
        return as_spectra(X)
    if "spectra" not in X:
        raise BandlabError("a Dataset must have a variable named 'spectra'")
    return as_spectra(X["spectra"])


def _column_coords(table: Any) -> dict[str, Any]:
    """A data frame's columns are wavelengths if all are numbers, and names otherwise."""
    if not isinstance(table, pd.DataFrame):
        return {}
    names = np.array([str(column) for column in table.columns])
    numbers = pd.to_numeric(names, errors="coerce").astype(float)
    if np.isnan(numbers).any():
        return {"band_name": ("band", names)}
    if np.array_equal(numbers, np.arange(len(numbers))):
        return {}
    return {"wavelength": ("band", numbers, {"units": "unknown"})}
