"""Intervals for a mean over splits whose training sets overlap."""

import numpy as np
import xarray as xr
from scipy.special import ndtri, stdtrit

LEVEL = 0.95


def half_width(values: xr.DataArray, test_to_train: float) -> xr.DataArray:
    """Half the 95% interval of the mean over two or more splits.

    Splits share samples, so their scores agree more than independent ones would. The variance of
    the mean is therefore taken as s²(1/J + n_test/n_train) for J splits, not s²/J. The ratio is
    held to 1, beyond which training sets share little.

    References
    ----------
    Nadeau and Bengio (2003). Inference for the generalization error. Machine Learning 52, 239–281.
    """
    n_splits = values.sizes["split"]
    factor = np.sqrt(1 / n_splits + min(test_to_train, 1))
    return values.std("split", ddof=1) * factor * stdtrit(n_splits - 1, (1 + LEVEL) / 2)


def wilson(accuracy: xr.DataArray, n_tested: int) -> tuple[xr.DataArray, xr.DataArray]:
    """Wilson's 95% interval for a share of this many samples, which has a width even at 100%."""
    weight = ndtri((1 + LEVEL) / 2) ** 2 / n_tested
    half = (weight * accuracy * (1 - accuracy) + weight**2 / 4) ** 0.5
    middle = accuracy + weight / 2
    return (middle - half) / (1 + weight), (middle + half) / (1 + weight)
