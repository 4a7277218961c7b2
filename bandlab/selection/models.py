"""The models that judge a set of bands when the user names none."""

from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.cross_decomposition import PLSRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from bandlab.core.target import Kind
from bandlab.criteria.pls import PLSScore, first_best
from bandlab.selection.inner_splits import inner_splits


class TunedPLS(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Partial least squares with the number of components that cross-validates best.

    Parameters
    ----------
    max_components : int, default=20
        The most components to try. Few bands or few samples lower it.
    scale : bool, default=True
        Whether to standardise the bands and the targets.
    cv : int, splitter or list of index pairs, optional
        Five folds by default, with each group and each set of identical spectra in one fold.
    random_state : int, default=0
        The seed of those folds.

    Attributes
    ----------
    n_components_ : int
        The number chosen.
    scores_ : ndarray
        The cross-validated R² of 1, 2, ... components, averaged over the targets.
    model_ : PLSRegression
        The model, fitted on all the samples.

    Examples
    --------
    >>> spectra = np.random.default_rng(0).random((60, 3))
    >>> model = TunedPLS().fit(spectra, spectra @ [1, -2, 3])
    >>> model.n_components_, model.predict([[1, 1, 1]]).round(6)
    (3, array([2.]))
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "max_components": [Interval(Integral, 1, None, closed="left")],
        "scale": ["boolean"],
        "cv": ["cv_object"],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        max_components: int = 20,
        *,
        scale: bool = True,
        cv: Any = None,
        random_state: int | None = 0,
    ) -> None:
        self.max_components = max_components
        self.scale = scale
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose the number of components, then fit on all the samples."""
        self._validate_params()
        X, y = validate_data(
            self, X, y, dtype=float, multi_output=True, y_numeric=True, ensure_min_samples=2
        )
        check_consistent_length(X, groups)
        splits = inner_splits(self.cv, X, y, groups, np.random.default_rng(self.random_state))
        most = min(self.max_components, X.shape[1])
        criterion = PLSScore(
            X, y.astype(float), splits, n_components=most, scale=self.scale, n_subsets=1
        )
        self.scores_ = criterion.by_components(np.arange(X.shape[1]))
        self.n_components_ = first_best(self.scores_) + 1
        self.model_ = PLSRegression(self.n_components_, scale=self.scale).fit(X, y)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The predicted target, or a column for each of several."""
        check_is_fitted(self)
        return self.model_.predict(validate_data(self, X, dtype=float, reset=False))


def default_model(kind: Kind | None) -> Any:
    """Standardised bands and ``SVC(C=100)`` for classes; :class:`TunedPLS` for quantities."""
    return make_pipeline(StandardScaler(), SVC(C=100)) if kind == "classes" else TunedPLS()
