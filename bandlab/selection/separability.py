"""From observations to the Jeffries–Matusita criteria, and to a band count."""

import numpy as np
import pandas as pd

from bandlab.core.errors import BandlabError
from bandlab.core.observations import Observations
from bandlab.core.statistics import class_moments
from bandlab.criteria.jm import BandSeparability, ClassSeparability
from bandlab.selection.fcmbs import index_curve

# Bands² × classes: 2,151 bands and 100 classes come just under it.
MAX_COVARIANCE_ENTRIES = 500_000_000
MAX_CLASSES = 255
_QUANTITY_BINS = 5


def default_count(data: Observations) -> int:
    """The band count of a method that has no rule of its own: the knee of FCMBS's curve."""
    return index_curve(data.moments.covariance)[2]


def jm_criterion(
    data: Observations, between: str, size: int, n_jobs: int | None = None
) -> BandSeparability | ClassSeparability:
    """The mean JM between ``"classes"`` or ``"bands"``; ``"auto"`` takes classes given a target.

    A quantity is cut into five equally filled classes. Class covariances are shrunk with the weight
    of ``size²`` samples, one for each entry of a covariance matrix on that many bands.
    """
    if between == "bands" or (between == "auto" and data.target is None):
        return BandSeparability(data.variances.mean, data.variances.covariance)
    codes = _binned_quantity(data) if data.kind == "quantity" else data.classes[1]
    n_classes = int(codes.max()) + 1
    if n_classes > MAX_CLASSES or n_classes * data.n_bands**2 > MAX_COVARIANCE_ENTRIES:
        raise BandlabError(
            f"{n_classes} classes on {data.n_bands} bands are too many for JM between classes: the "
            f"limits are {MAX_CLASSES} classes, and {MAX_COVARIANCE_ENTRIES:,} for classes × bands²"
        )
    classes = [each for each in class_moments(data.spectra, codes) if each.count]
    if len(classes) < 2:
        found = "only one class" if classes else "no labelled sample"
        raise BandlabError(f"separability needs two classes or more, but the target has {found}")
    return ClassSeparability(classes, prior_samples=size**2, n_jobs=n_jobs)


def _binned_quantity(data: Observations) -> np.ndarray:
    assert data.target is not None
    if "output" in data.target.dims:
        raise BandlabError("JM separates classes or one quantity, but the target has several")
    values = data.target.to_numpy().astype(float)
    edges = pd.Series(values.ravel()).quantile(np.arange(1, _QUANTITY_BINS) / _QUANTITY_BINS)
    # Where most values are the largest, every edge lies there and would part nothing from them.
    crowded = edges.iloc[0] == np.nanmax(values)
    codes = values == edges.iloc[0] if crowded else np.searchsorted(edges, values)
    return np.where(np.isnan(values), -1, codes)
