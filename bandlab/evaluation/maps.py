"""Predict every pixel of a cube, a block at a time."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from bandlab.core.blocks import complete_rows, map_pixels
from bandlab.core.errors import BandlabError
from bandlab.core.model import as_spectra, band_coords
from bandlab.core.observations import take_bands
from bandlab.core.progress import steps
from bandlab.core.threads import CORES, blas_threads, in_turn, thread_count
from bandlab.core.wavelength import with_wavelength_index
from bandlab.evaluation.chain import Chain
from bandlab.evaluation.voting import predictor

# An SVM takes a fraction of a second over this many, so a request to stop is soon heard.
_PIXELS_AT_ONCE = 5_000


def predict_map(
    fitted: Any, spectra: Any, output: int = 0, *, n_jobs: int | None = None
) -> xr.DataArray:
    """The predicted class or quantity of each pixel or sample; missing where the spectrum is.

    Parameters
    ----------
    fitted : Holdout or estimator
        What :func:`holdout` returned, or a scikit-learn model fitted on these very bands.
    spectra : xarray.Dataset or xarray.DataArray
        A cube or a table of any size. A Dataset lends the map its target's class names.
    output : int
        Which quantity to map, if the model predicts several.
    n_jobs : int, optional
        How many threads predict; -1 for one a core.

    Examples
    --------
    >>> from bandlab import EvenSpacing, datasets, evaluation
    >>> scene = datasets.load("indian_pines")
    >>> predict_map(evaluation.holdout(scene, EvenSpacing(5), estimator="gda"), scene).shape
    (145, 145)
    """
    target = spectra.get("target") if isinstance(spectra, xr.Dataset) else None
    spectra = as_spectra(spectra["spectra"] if isinstance(spectra, xr.Dataset) else spectra)
    model = fitted
    features: Callable[[np.ndarray], np.ndarray] | None = None
    if isinstance(fitted, Chain):
        if spectra.shape[-1] != len(fitted.usable):
            raise BandlabError(
                f"the model was fitted on {len(fitted.usable)} bands, not {spectra.shape[-1]}"
            )
        coords = {**band_coords(spectra), "good": ("band", fitted.usable)}
        model, features = fitted.model, partial(_features, fitted, coords)
        if not fitted.usable.all():
            spectra = take_bands(spectra, np.flatnonzero(fitted.usable))
    classes = getattr(model, "classes_", None)
    text = classes is not None and classes.dtype.kind not in "biuf"
    dtype, fill = (object, None) if text else (float, np.nan)

    def predict(block: np.ndarray) -> np.ndarray:
        values = block if features is None else features(block)
        predicted: np.ndarray = np.full(len(values), fill, dtype)
        # Preprocessing can leave a spectrum missing, as SNV does a flat one.
        complete = complete_rows(values)
        if n_complete := np.count_nonzero(complete):
            found = predictor(model)(values if complete.all() else values[complete])
            predicted[complete] = np.reshape(found, (n_complete, -1))[:, output]
        return predicted

    in_parts = partial(_predict_in_parts, predict, n_jobs)
    with blas_threads(max(1, CORES // thread_count(n_jobs))):
        values = map_pixels(spectra, in_parts, dtype, fill, "Predicting the map")
    values.attrs = {} if target is None else dict(target.attrs)
    return values.rename("predicted").assign_attrs(
        kind="quantity" if classes is None else "classes"
    )


def _features(chain: Chain, coords: dict, block: np.ndarray) -> np.ndarray:
    """What the chain's model sees of a block of its usable bands."""
    values = np.full((len(block), len(chain.usable)), np.nan)
    values[:, chain.usable] = block
    return chain.features(with_wavelength_index(xr.DataArray(values, coords, ("sample", "band"))))


def _predict_in_parts(
    predict: Callable[[np.ndarray], np.ndarray], n_jobs: int | None, block: np.ndarray
) -> np.ndarray:
    parts = np.array_split(block, -(-len(block) // _PIXELS_AT_ONCE))
    jobs = (partial(predict, parts[part]) for part in steps("Predicting", len(parts)))
    return np.concatenate(list(in_turn(jobs, thread_count(n_jobs))))
