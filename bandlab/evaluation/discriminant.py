"""Gaussian discriminant analysis that copes with tiny classes and collinear bands."""

from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy.linalg import cholesky, lapack
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils._param_validation import Interval
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from bandlab.core.statistics import moments_of, pooled_covariance

# Added to each variance, as a share of the band's total variance, so that copies of a band factor.
_RIDGE = 1e-9


class GaussianDiscriminant(ClassifierMixin, BaseEstimator):
    """One Gaussian a class, each covariance drawn towards the pooled one.

    Parameters
    ----------
    pooled_samples : float, optional
        How many samples the pooled covariance counts for in each class's own. By default one more
        than there are bands. Near 0 this is quadratic discriminant analysis; very large, linear.

    References
    ----------
    Friedman (1989). Regularized discriminant analysis. JASA 84, 165–175.

    Examples
    --------
    >>> model = GaussianDiscriminant().fit([[0, 0], [1, 1], [8, 8], [9, 9]], list("aabb"))
    >>> model.predict([[2, 2]]).tolist()
    ['a']
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "pooled_samples": [Interval(Real, 0, None, closed="neither"), None]
    }

    def __init__(self, pooled_samples: float | None = None) -> None:
        self.pooled_samples = pooled_samples

    def fit(self, X: Any, y: Any) -> Self:
        """Estimate each class's prior, mean and covariance."""
        self._validate_params()
        X, y = validate_data(self, X, y, dtype=float)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        classes = [moments_of(X[codes == code]) for code in range(len(self.classes_))]
        weight = self.pooled_samples or X.shape[1] + 1
        spread = X.var(axis=0)
        ridge = np.diag(_RIDGE * np.where(spread > 0, spread, 1))
        borrowed = weight * pooled_covariance(classes)
        self.priors_ = np.bincount(codes) / len(codes)
        self.means_ = np.array([each.mean for each in classes])
        self.factors_ = [
            cholesky((each.scatter + borrowed) / (each.count - 1 + weight) + ridge, lower=True)
            for each in classes
        ]
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each sample."""
        best = self._log_joint(X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each class, for each sample."""
        return softmax(self._log_joint(X), axis=1)

    def _log_joint(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=float, reset=False)
        columns = []
        for prior, mean, factor in zip(self.priors_, self.means_, self.factors_, strict=True):
            # A product with the inverse is several times as fast as a solve for many samples.
            whitened = (X - mean) @ lapack.dtrtri(factor, lower=True)[0].T
            distances = np.einsum("ij,ij->i", whitened, whitened)
            columns.append(np.log(prior) - np.log(factor.diagonal()).sum() - distances / 2)
        return np.column_stack(columns)
