"""The errors of ridge models on samples that were left out, without fitting once for each."""

import numpy as np
from scipy.linalg import lapack

from bandlab.core.progress import report, steps
from bandlab.core.threads import in_threads
from bandlab.criteria.left_out import LeftOut
from bandlab.criteria.subsets import SubsetCriterion

# The kernel model, on standardised bands: exp(-_NARROWNESS × mean squared difference).
_NARROWNESS, _PENALTY = 1.5, 0.01
# Scores between 0 and 1 become probabilities through a softmax this sharp.
_SHARPNESS = 6.0
# Added to the true class's probability, so that a few wrong labels cannot steer the choice.
_DOUBT = 0.01
_COLUMNS_AT_ONCE = 40
# Ridge penalties to try, as a share of one band's sum of squares.
_PENALTIES = np.logspace(-9, 2, 23)


class KernelRidgeLoss(SubsetCriterion):
    """Minus the left-out log loss of an RBF kernel ridge classifier on the subset.

    The first samples serve as the kernel's centres (Nyström's method), so the cost is linear in the
    samples, and the model is exact for a short table.

    Parameters
    ----------
    values : ndarray of shape (sample, band)
        Standardised spectra, in an order whose start is a fair sample of them.
    classes, groups : ndarray of int
        Each sample's class and group, both numbered from 0. A group is left out as a whole.
    n_centres : int
        How many samples serve as centres.
    n_jobs : int, optional
        Threads.
    """

    def __init__(
        self,
        values: np.ndarray,
        classes: np.ndarray,
        groups: np.ndarray,
        n_centres: int,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(values.shape[1])
        self._n_centres = n_centres
        self._bands = np.ascontiguousarray(values.T)
        self._classes, self._left_out, self._n_jobs = classes, LeftOut(groups), n_jobs
        self._indicators = np.eye(classes.max() + 1)[classes]

    def losses(self, subset: np.ndarray) -> np.ndarray:
        """Each sample's loss under the model that was fitted without its group."""
        basis = _kernel_basis(self._bands[subset], self._n_centres)
        scores = (self._indicators - self._left_out.residuals(basis, self._indicators)).T.copy()
        odds = np.exp(_SHARPNESS * (scores - scores.max(axis=0)))
        truth = odds[self._classes, np.arange(len(basis))] / odds.sum(axis=0)
        return -np.log((truth + _DOUBT) / (1 + _DOUBT))

    def _score(self, masks: np.ndarray) -> np.ndarray:
        values = np.full(len(masks), -np.inf)

        def work(rows: slice) -> None:
            for row in range(rows.start, rows.stop):
                if masks[row].any():
                    values[row] = -self.losses(np.flatnonzero(masks[row])).mean()

        in_threads(work, len(masks), self._n_jobs)
        return values


def _kernel_basis(bands: np.ndarray, n_centres: int) -> np.ndarray:
    """A square root of the kernel model's hat matrix, from a ``(band, sample)`` array."""
    # With two more rows, one product gives p·c − |p|²/2 − |c|²/2, which is the kernel's exponent.
    points = bands * np.sqrt(2 * _NARROWNESS / len(bands))
    half_norms, ones = -0.5 * (points**2).sum(axis=0), np.ones(points.shape[1])
    centres = np.vstack([points, ones, half_norms])[:, :n_centres]
    kernel = np.vstack([points, half_norms, ones]).T @ centres
    # Smaller values change nothing, and their products would be slow subnormal numbers.
    np.exp(np.maximum(kernel, -40.0, out=kernel), out=kernel)
    normal = kernel.T @ kernel
    normal += _PENALTY * kernel[:n_centres]
    # Centres that nearly coincide would make it singular.
    normal.flat[:: len(normal) + 1] += 1e-6
    whiten, _ = lapack.dtrtri(np.linalg.cholesky(normal).T, overwrite_c=True)
    # SciPy's product with a triangle would hold the GIL. This skips most of its zeros too.
    for start in reversed(range(0, len(whiten), _COLUMNS_AT_ONCE)):
        stop = start + _COLUMNS_AT_ONCE
        kernel[:, start:stop] = kernel[:, :stop] @ whiten[:stop, start:stop]
    return kernel


def ridge_errors(values: np.ndarray, targets: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Left-out squared errors of linear ridge models, as ``(penalty, sample, target)``.

    ``values`` are standardised spectra and ``targets`` are centred.
    """
    count, left_out = len(values), LeftOut(groups)
    report("Tuning a ridge model", 0, len(_PENALTIES))
    if 2 * values.shape[1] > count:
        # Unless the table is long, this is several times quicker than the decomposition below.
        strengths, axes = np.linalg.eigh(values @ values.T / count)
    else:
        axes, singular_values, _ = np.linalg.svd(values, full_matrices=False)
        strengths = singular_values**2 / count
    real = strengths > 1e-14 * strengths.max()
    strengths, axes = strengths[real], axes[:, real]
    # The intercept is held back a trifle, so that a fit to no sample at all is still defined.
    intercept = np.full((count, 1), np.sqrt((1 - 1e-12) / count))
    errors = np.empty((len(_PENALTIES), *targets.shape))
    for step in steps("Tuning a ridge model", len(_PENALTIES)):
        basis = np.hstack([intercept, axes * np.sqrt(strengths / (strengths + _PENALTIES[step]))])
        errors[step] = left_out.residuals(basis, targets) ** 2
    return errors


def best_penalties(values: np.ndarray, targets: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each target, the ridge penalty whose left-out error is least."""
    return len(values) * _PENALTIES[ridge_errors(values, targets, groups).mean(axis=1).argmin(0)]
