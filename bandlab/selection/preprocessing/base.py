"""What all preprocessing steps share: input and output of the same kind."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import xarray as xr
from sklearn.base import TransformerMixin
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted

from bandlab.core.estimator import SpectraEstimator, is_labelled_or_cube


class Preprocessor(TransformerMixin, SpectraEstimator):
    """Takes a table or a cube, as NumPy, pandas or xarray, and gives back the same kind."""

    _parameter_constraints: ClassVar[dict[str, Any]] = {}
    #: If so, a flat spectrum, such as a saturated pixel, comes out missing.
    divides_by_spread: ClassVar[bool] = False

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn what the step needs from these spectra."""
        self._validate_params()
        self._learn(self._remember_bands(X), is_labelled_or_cube(X))
        return self

    def transform(self, X: Any) -> Any:
        """Apply the step. Labelled input stays labelled, and lazy input lazy."""
        check_is_fitted(self)
        spectra = self._apply(self._like_fitted(X))
        if isinstance(X, xr.Dataset):
            return X.drop_dims("band", errors="ignore").assign(spectra=spectra)
        if isinstance(X, pd.DataFrame):
            return pd.DataFrame(spectra.to_numpy(), X.index, X.columns[self._kept()])
        return spectra if isinstance(X, xr.DataArray) else spectra.to_numpy()

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the bands that come out."""
        check_is_fitted(self)
        return _check_feature_names_in(self, input_features)[self._kept()]

    @abstractmethod
    def bands_read(self, selected: np.ndarray) -> np.ndarray:
        """Positions of the input bands that these positions of the output depend on."""

    @abstractmethod
    def _learn(self, spectra: xr.DataArray, labelled: bool) -> None: ...

    @abstractmethod
    def _apply(self, spectra: xr.DataArray) -> xr.DataArray: ...

    def _kept(self) -> np.ndarray:
        return np.arange(self.n_features_in_)
