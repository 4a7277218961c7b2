"""The paper's comparison as we read it, and the same comparison on untouched samples."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from bandlab.evaluation import compare, make_splits
from bandlab.selection import CARS, GA, HHO, IHHO, PSO, SPA
from bandlab.selection.models import TunedPLS

ALL, TUNED, TUNED_IHHO = "All bands", "All bands, tuned", "IHHO, library defaults"
SEARCHES = ("GA", "PSO", "HHO", "IHHO")
METHODS = ("CARS", "SPA", *SEARCHES)
SWITCHES: dict[str, dict[str, Any]] = {
    "tent map": {"tent_map": False},
    "opposition": {"opposition": False},
    "energy schedule": {"nonlinear_energy": False},
    "jump schedule": {"nonlinear_jump": False},
    "mutation": {"mutation_rate": 0.0},
}

Tasks = dict[str, xr.Dataset]
_COMPONENTS = 2


def as_published(
    tasks: Tasks, runs: int = 100, max_iter: int = 100, n_jobs: int | None = None
) -> pd.DataFrame:
    """A row for each task, run and method, scored on the very 30% that guided the searches."""
    return _repeat(_rivals, tasks, runs, max_iter, n_jobs)


def ablation(
    tasks: Tasks, runs: int = 100, max_iter: int = 100, n_jobs: int | None = None
) -> pd.DataFrame:
    """The same rows for IHHO, for IHHO without each of its improvements, and for HHO."""
    return _repeat(_variants, tasks, runs, max_iter, n_jobs)


def _rivals(cv: Any, **search: Any) -> dict[str, Any]:
    seed = search["random_state"]
    searches = {kind.__name__: kind(cv=cv, **search) for kind in (GA, PSO, HHO, IHHO)}
    return {"CARS": CARS(random_state=seed), "SPA": SPA(cv=cv, random_state=seed), **searches}


def _variants(**search: Any) -> dict[str, Any]:
    without = {f"without {name}": IHHO(**search, **off) for name, off in SWITCHES.items()}
    return {"IHHO": IHHO(**search), **without, "HHO": HHO(**search)}


def _repeat(
    selectors: Callable[..., dict], tasks: Tasks, runs: int, max_iter: int, n_jobs: int | None
) -> pd.DataFrame:
    jobs = (
        delayed(_one_run)(selectors, name, data, run, max_iter)
        for run in range(runs)
        for name, data in tasks.items()
    )
    return pd.DataFrame([row for rows in Parallel(n_jobs, prefer="threads")(jobs) for row in rows])


def _one_run(
    selectors: Callable[..., dict], task: str, data: xr.Dataset, run: int, max_iter: int
) -> list[dict[str, Any]]:
    values, target, kind = data["spectra"].to_numpy(), data["target"], data["target"].attrs["kind"]
    train, test = train_test_split(np.arange(len(values)), test_size=0.3, random_state=run)
    values, truth = StandardScaler().fit(values[train]).transform(values), target.to_numpy()
    search = {"estimator": _searched_model(kind), "max_iter": max_iter, "random_state": run}
    rows = []
    for method, selector in {ALL: None, **selectors(cv=[(train, test)], **search)}.items():
        chosen = np.ones(values.shape[1], dtype=bool)
        if selector is not None:
            # CARS has its own ten folds, within the training samples.
            seen = train if selector.cv is None else slice(None)
            chosen = selector.fit(values[seen], target[seen]).get_support()
        model = _scored_model(kind).fit(values[train][:, chosen], truth[train])
        predicted = model.predict(values[test][:, chosen])
        if kind == "classes":
            score, rmse = np.mean(predicted == truth[test]), np.nan
        else:
            rmse = np.sqrt(np.mean((predicted - truth[test]) ** 2))
            score = 1 - rmse**2 / truth[test].var()
        rows.append(
            {"task": task, "kind": kind, "run": run, "method": method}
            | {"score": 100 * score, "rmse": rmse, "kept": 100 * chosen.mean()}
            | {"cost": 0.99 * (1 - score) + 0.01 * chosen.mean()}
            | {"subsets": getattr(selector, "n_evaluations_", 0)}
        )
    return rows


def on_untouched_samples(
    tasks: Tasks, folds: int = 5, max_iter: int = 100, n_jobs: int | None = None
) -> pd.DataFrame:
    """A row for each task, fold and method. No test sample, nor its replicate, guides a search.

    Beside the paper's methods and models stand a tuned model on all bands, and IHHO with the
    library's default model.
    """
    jobs = (
        delayed(_one_fold)(name, data, split, fold, max_iter)
        for name, data in tasks.items()
        for fold, split in enumerate(make_splits(data, folds))
    )
    return pd.concat(Parallel(n_jobs, prefer="threads")(jobs), ignore_index=True)


def _one_fold(task: str, data: xr.Dataset, split: Any, fold: int, max_iter: int) -> pd.DataFrame:
    kind, search = data["target"].attrs["kind"], {"max_iter": max_iter, "random_state": fold}
    searched, scored = (
        make_pipeline(StandardScaler(), model(kind)) for model in (_searched_model, _scored_model)
    )
    grid = GridSearchCV(SVC(), {"C": [1, 10, 100, 1000]}, cv=3)
    tuned = make_pipeline(StandardScaler(), grid) if kind == "classes" else TunedPLS()
    contests: list[tuple[dict[str, Any], Any]] = [
        ({ALL: None, **_rivals(None, estimator=searched, **search)}, scored),
        ({TUNED: None}, tuned),
        ({TUNED_IHHO: IHHO(max_iter=max_iter, random_state=fold)}, None),
    ]
    rows = []
    for selectors, model in contests:
        result = compare(data, selectors, cv=[split], estimator=model, baselines=False, n_jobs=1)
        for method in selectors:
            found = result.sel({"method": method})
            kept = 100 * found["n_selected"].item() / data.sizes["band"]
            rows.append((task, kind, fold, method, 100 * found["score"].item(), kept))
    return pd.DataFrame(rows, columns=["task", "kind", "run", "method", "score", "kept"])


def _searched_model(kind: str) -> Any:
    return SVC() if kind == "classes" else PLSRegression(_COMPONENTS)


def _scored_model(kind: str) -> Any:
    return SVC() if kind == "classes" else _TwoComponents()


class _TwoComponents(RegressorMixin, BaseEstimator):
    """The paper's PLS, which has to do with one component where one band was chosen."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> _TwoComponents:
        self.model_ = PLSRegression(min(_COMPONENTS, X.shape[1])).fit(X, y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict(X)
