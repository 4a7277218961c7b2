"""The successive projections algorithm: chains of bands that repeat each other least."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import xarray as xr

from bandlab.core.observations import Observations
from bandlab.core.parameters import with_parameters
from bandlab.core.progress import steps
from bandlab.core.threads import in_threads
from bandlab.criteria.estimators import Remembered
from bandlab.criteria.pls import PLSScore, first_best
from bandlab.criteria.scaling import unit_columns
from bandlab.search.encodings import as_masks
from bandlab.search.pivoting import pivot
from bandlab.selection.base import COUNT, Selection
from bandlab.selection.fitness_samples import FitnessSamples, fitness_samples
from bandlab.selection.wrapper import WrapperSelector, criterion_for

_CHAINS_AT_ONCE = 16


@with_parameters
class SPA(WrapperSelector):
    """From every band, grow a chain by adding the band that the chain explains least.

    The bands are standardised first. The start and the length whose linear regression
    cross-validates best win; classes are learnt as columns of zeros and ones. ``bands_`` is in the
    order of the chain.

    Parameters
    ----------
    n_features_to_select : int, optional
        Exactly this many bands. By default the length is chosen too.
    estimator : classifier or regressor, optional
        The model that judges every start and length, in place of linear regression.
    max_features : int, default=37
        The longest chain, when the length is chosen.

    Attributes
    ----------
    fitness_ : float
        The chosen bands' R² or accuracy. The search chose by it, so it overstates their quality.

    References
    ----------
    Araújo et al. (2001), The successive projections algorithm for variable selection in
    spectroscopic multicomponent analysis.

    Examples
    --------
    >>> spectra = np.random.default_rng(0).random((60, 8))
    >>> SPA(random_state=0).fit(spectra, 3 * spectra[:, 2]).bands_
    array([2])
    """

    max_features: int = 37

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **WrapperSelector._parameter_constraints,
        "max_features": [COUNT],
    }

    def _select(self, data: Observations) -> Selection:
        rng = np.random.default_rng(self.random_state)
        samples = fitness_samples(data, self.estimator, self.cv, rng)
        room = min(data.n_bands, max(1, min(len(train) for train, _ in samples.splits) - 1))
        longest = self.n_features_to_select or min(self.max_features, room)
        lengths = np.arange(self.n_features_to_select or 1, longest + 1)
        correlations, judge = _correlations(samples.values), self._judge(samples, lengths, rng)
        scores = np.empty((data.n_bands, len(lengths)))
        for batch in steps("Successive projections", -(-data.n_bands // _CHAINS_AT_ONCE)):
            starts = range(data.n_bands)[batch * _CHAINS_AT_ONCE :][:_CHAINS_AT_ONCE]
            scores[starts] = judge([_chain(correlations, start, longest)[0] for start in starts])
        place, start = divmod(first_best(scores.T.ravel()), data.n_bands)
        chain, unexplained = _chain(correlations, start, longest)
        self.fitness_ = float(scores[start, place])
        classifies = self.estimator is not None and samples.target.ndim == 1
        trace = xr.Dataset(
            {
                "chain": ("step", chain),
                "unexplained": (("step", "band"), unexplained.astype(np.float32)),
                "score": (("band", "length"), scores),
            },
            {"length": lengths},
            {"story": "spa", "measure": "accuracy" if classifies else "R²"},
        )
        return Selection(chain[: lengths[place]], scores.size, trace)

    def _judge(
        self, samples: FitnessSamples, lengths: np.ndarray, rng: np.random.Generator
    ) -> Callable[[list[np.ndarray]], np.ndarray]:
        """A function that scores the first so many bands of each chain, for each length."""
        if self.estimator is not None:
            model = Remembered(criterion_for(self.estimator, samples, rng, self.n_jobs))
            return lambda chains: np.column_stack(
                [model(as_masks(np.array(chains)[:, :length], model.n_items)) for length in lengths]
            )
        linear = PLSScore(*samples.for_regression(), n_components=int(lengths[-1]), in_order=True)
        places = np.minimum(lengths, linear.n_components) - 1

        def regress(chains: list[np.ndarray]) -> np.ndarray:
            scores = np.empty((len(chains), len(lengths)))

            def score(part: slice) -> None:
                scores[part] = [linear.by_components(chain)[places] for chain in chains[part]]

            in_threads(score, len(chains), self.n_jobs)
            return scores

        return regress


def _correlations(values: np.ndarray) -> np.ndarray:
    standard = unit_columns(values - values.mean(axis=0))
    return standard.T @ standard


def _chain(correlations: np.ndarray, start: int, length: int) -> tuple[np.ndarray, np.ndarray]:
    """A chain, and each band's unexplained share of variance before each of its steps."""
    chain, unexplained = pivot(correlations, length, start)
    if missing := length - len(chain):
        # The chain already explains every band, so any others may fill it up.
        spare = np.setdiff1d(np.arange(len(correlations)), chain)
        chain = np.append(chain, spare[np.arange(missing) * len(spare) // missing])
        unexplained = np.pad(unexplained, ((0, missing), (0, 0)))
    return chain, unexplained
