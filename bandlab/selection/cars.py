"""Competitive adaptive reweighted sampling: bands with small PLS coefficients drop out."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np
import xarray as xr
from sklearn.utils._param_validation import Interval

from bandlab.core.observations import Observations
from bandlab.core.parameters import with_parameters
from bandlab.criteria.estimators import Remembered
from bandlab.criteria.pls import PLSScore, importances
from bandlab.search.encodings import as_masks
from bandlab.search.reweighting import compete, quotas
from bandlab.selection.base import COUNT, Selection
from bandlab.selection.fitness_samples import fitness_samples
from bandlab.selection.models import TunedPLS
from bandlab.selection.wrapper import WrapperSelector, criterion_for

_DEFAULT_FOLDS = 10


@with_parameters
class CARS(WrapperSelector):
    """Fit PLS again and again on random shares of the samples, and drop the weakest bands.

    The number of bands falls exponentially from all to two, and the run whose bands cross-validate
    best wins. Classes are learnt as columns of zeros and ones (PLS-DA).

    Parameters
    ----------
    n_features_to_select : int, optional
        Exactly this many bands: the fall ends there, and each run puts up that many of its
        strongest. By default a run puts up all that it has left.
    estimator : classifier or regressor, optional
        The model that judges the runs; by default PLS with each subset's best number of
        components. The coefficients always come from PLS: from this model, if it is one.
    cv : int, splitter or list of index pairs, optional
        Ten folds by default. Unless a splitter or pairs are given, groups and identical spectra
        stay together, and at most 1,000 samples serve for classes and 5,000 for quantities.
    max_iter : int, default=50
        N, the number of sampling runs.
    sample_share : float, default=0.8
        The share of the samples that each run fits on.

    Attributes
    ----------
    fitness_ : float
        The chosen bands' R² or accuracy. The search chose by it, so it overstates their quality.

    References
    ----------
    Li, Liang, Xu and Cao (2009), Key wavelengths screening using competitive adaptive reweighted
    sampling method for multivariate calibration.

    Examples
    --------
    >>> spectra = np.random.default_rng(0).random((60, 8))
    >>> CARS(2, random_state=0).fit(spectra, spectra[:, 2] - spectra[:, 5]).bands_
    array([2, 5])
    """

    max_iter: int = 50
    sample_share: float = 0.8

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **WrapperSelector._parameter_constraints,
        "max_iter": [COUNT],
        "sample_share": [Interval(Real, 0, 1, closed="right")],
    }

    def _select(self, data: Observations) -> Selection:
        rng = np.random.default_rng(self.random_state)
        samples = fitness_samples(data, self.estimator, self.cv, rng, _DEFAULT_FOLDS)
        judge = pls = None
        budget = self.n_jobs, self.max_iter
        if self.estimator is not None:
            judge = pls = criterion_for(self.estimator, samples, rng, *budget)
        if not isinstance(pls, PLSScore):
            pls = criterion_for(TunedPLS(), samples.for_regression(), rng, *budget)
        assert isinstance(pls, PLSScore)
        exact = self.n_features_to_select
        fewest = exact or min(2, data.n_bands)
        weights, subsets = self._compete(pls, len(samples.values), fewest, rng)
        if exact:
            strongest = np.argsort(np.where(subsets, -np.abs(weights), np.inf), kind="stable")
            subsets = as_masks(strongest[:, :exact], data.n_bands)
        scores = Remembered(judge or pls)(subsets)
        # Of equally good runs the last has the fewest bands.
        winner = len(scores) - 1 - int(scores[::-1].argmax())
        self.fitness_, self.n_iter_ = float(scores[winner]), self.max_iter
        classifies = judge is not None and samples.target.ndim == 1
        trace = xr.Dataset(
            {
                "coefficient": (("run", "band"), weights.astype(np.float32)),
                "subset": (("run", "band"), subsets),
                "quota": ("run", quotas(data.n_bands, fewest, self.max_iter)),
                "score": ("run", scores),
            },
            attrs={
                "story": "cars",
                "winner": winner,
                "measure": "accuracy" if classifies else "R²",
            },
        )
        return Selection(np.flatnonzero(subsets[winner]), len(scores), trace)

    def _compete(
        self, pls: PLSScore, n_samples: int, fewest: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        taken = np.arange(n_samples) < max(2, round(self.sample_share * n_samples))
        training = pls.resampled(rng.permuted(np.tile(1.0 * taken, (self.max_iter, 1)), axis=1))
        n_components = pls.components_for(np.arange(pls.n_items))

        def weigh(run: int, bands: np.ndarray) -> np.ndarray:
            slopes = importances(training, run, bands, n_components)
            return slopes[:, 0] if slopes.shape[1] == 1 else np.linalg.norm(slopes, axis=1)

        return compete(weigh, pls.n_items, n_runs=self.max_iter, fewest=fewest, rng=rng)
