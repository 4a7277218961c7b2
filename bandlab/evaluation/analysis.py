"""The whole analysis, as ``bandlab select`` and the workbench do it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from bandlab.core.errors import BandlabError
from bandlab.evaluation.chain import as_steps, search
from bandlab.evaluation.choice import Choice
from bandlab.evaluation.comparison import band_counts, compare_folds, named_selectors, with_count
from bandlab.evaluation.instrument import restrict, through_filters
from bandlab.evaluation.models import make_model
from bandlab.evaluation.pool import Pool, Split
from bandlab.evaluation.results import ALL, EVEN, RANDOM
from bandlab.evaluation.samples import Folds
from bandlab.evaluation.splits import split_pool, splitter_for
from bandlab.evaluation.summary import summarise


def analyse(
    data: xr.Dataset,
    methods: Any = "BandSelector",
    n_bands: int | Sequence[int | None] | None = None,
    *,
    preprocessing: Any = None,
    cv: Any = None,
    estimator: Any = None,
    allowed_ranges: Sequence[tuple[float, float]] = (),
    excluded_bands: Sequence[Any] = (),
    required_bands: Sequence[float | str] = (),
    min_spacing: float | None = None,
    filter_width: float | None = None,
    random_state: int = 0,
    n_jobs: int | None = None,
) -> Analysis:
    """Set up what ``bandlab select`` does: score as :func:`compare`, then choose on all samples.

    The instrument's limits are those of :class:`bandlab.BandSelector`; an excluded band may also
    be a ``(low, high)`` range. Ranges and exclusions bind every method and baseline, and the
    baselines get the same filters. Required bands, spacing and filters need ``BandSelector``.

    Examples
    --------
    >>> from bandlab import datasets
    >>> choice = analyse(datasets.load("wine"), "FCMBS", 2, estimator="gda").choose()
    >>> len(choice.bands), choice.score > 0.5
    (2, True)
    """
    selectors = named_selectors(methods, baselines=False)
    if any(np.ndim(entry) for entry in required_bands):
        raise BandlabError("a required band is one wavelength or name, not a range")
    own = {
        "required_bands": required_bands,
        "min_spacing": min_spacing,
        "filter_width": filter_width,
    }
    limits = {name: value for name, value in own.items() if value}
    for name, selector in selectors.items():
        if selector._requires_target and "target" not in data:
            raise BandlabError(f"{name} needs a target; give one, or use BandSelector")
        known = selector.get_params()
        for limit in (limit for limit in limits if limit not in known):
            raise BandlabError(
                f"{name} cannot honour {limit.replace('_', ' ')}; use BandSelector, or leave it out"
            )
        shared = {"random_state": random_state, "n_jobs": n_jobs}
        taken = {key: value for key, value in shared.items() if key in known}
        selectors[name] = with_count(selector, 0).set_params(**limits, **taken)
    data, steps = restrict(data, allowed_ranges, excluded_bands), as_steps(preprocessing)
    pool = Pool(data, steps)
    splitter = splitter_for(pool, cv)
    return Analysis(
        data,
        Folds(pool, split_pool(pool, splitter, random_state), random_state=random_state),
        selectors,
        band_counts(n_bands, pool.seen.n_bands),
        make_model(estimator, pool.kind),
        steps,
        filter_width,
        {"protocol": splitter.describe(pool), "random_state": random_state, "n_jobs": n_jobs},
    )


class Analysis:
    """What :func:`analyse` returns. Scores and bands are each worked out when first asked for."""

    def __init__(
        self,
        data: xr.Dataset,
        folds: Folds,
        selectors: dict[str, Any],
        counts: list[int],
        model: Any,
        steps: list[Any],
        filter_width: float | None,
        options: dict[str, Any],
    ) -> None:
        self.data, self.folds, self.selectors, self.counts = data, folds, selectors, counts
        self.model, self.steps, self.filter_width = model, steps, filter_width
        self._options, self.n_jobs = options, options["n_jobs"]
        self._choices: dict[tuple[str, int], Choice] = {}

    @cached_property
    def scores(self) -> xr.Dataset:
        """Every method and count beside the baselines, as from :func:`compare`."""
        methods = named_selectors(self.selectors, baselines=True)
        for name in (EVEN, RANDOM):
            methods[name] = through_filters(methods[name], self.filter_width)
        return self.compare(methods, self.counts)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """The scores as :func:`summarise` gives them."""
        return summarise(self.scores)

    def compare(self, methods: dict[str, Any], counts: list[int]) -> xr.Dataset:
        """Score selectors on this analysis's splits, with its preprocessing and model."""
        return compare_folds(
            self.folds,
            methods,
            counts,
            self.model,
            self.steps,
            keep_predictions=True,
            **self._options,
        )

    @property
    def distinct_rows(self) -> pd.DataFrame:
        """The summary with all bands listed once, not under each count."""
        return self.summary.drop([(ALL, count) for count in self.counts[1:]])

    @property
    def best(self) -> tuple[str, int]:
        """The method and count with the highest mean score; of equals, the fewest bands."""
        asked = self.summary.loc[list(self.selectors)]
        method, count = asked.sort_values("n_selected", kind="stable")["score"].idxmax()
        return method, int(count)

    def choose(self, method: str | None = None, n_bands: int | None = None) -> Choice:
        """Run one of the scored methods on all the samples; by default, the best."""
        if method is None and n_bands is None:
            method, n_bands = self.best
        method = method or next(iter(self.selectors))
        count = self.counts[0] if n_bands is None else n_bands
        if method not in self.selectors or count not in self.counts:
            raise BandlabError(f"{method} with {count} bands was not among those asked for")
        if (method, count) not in self._choices:
            # The same groups as inside the splits, or the score would be another procedure's.
            pool, groups = self.folds.pool, self.folds.splits[0].groups
            if groups is None and pool.id_column:
                groups = pool.on_grid(pool.units)
            grid = pool.seen.given.dims[:-1]
            data = self.data if groups is None else self.data.assign(groups=(grid, groups))
            found = search(data, with_count(self.selectors[method], count), self.steps)
            self._choices[method, count] = Choice(self, method, count, found)
        return self._choices[method, count]

    @cached_property
    def samples(self) -> xr.Dataset:
        """A table of all the samples, or as many as a split may train on, for the final model."""
        pool = self.folds.pool
        everything = pool.on_grid(pool.positions >= 0)
        split = Split(everything, ~everything, self.folds.splits[0].groups)
        return Folds(pool, [split], random_state=self._options["random_state"])[0].train
