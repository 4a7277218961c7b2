"""Compare selectors on samples that selection never saw."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import xarray as xr
from sklearn.base import clone

from bandlab.core.errors import BandlabError, Stopped
from bandlab.evaluation.chain import as_selector, as_steps, search
from bandlab.evaluation.models import make_model
from bandlab.evaluation.outsiders import OutsideSelector
from bandlab.evaluation.pool import Pool
from bandlab.evaluation.results import ALL, EVEN, RANDOM, Key, Outcome, assemble
from bandlab.evaluation.samples import MAX_TEST, MAX_TRAIN, Fold, Folds
from bandlab.evaluation.single_split import score_fold
from bandlab.evaluation.splits import split_pool, splitter_for
from bandlab.evaluation.spreading import Task, run_all
from bandlab.selection.baselines import EvenSpacing, RandomBands


def compare(
    data: xr.Dataset,
    selectors: Any,
    n_bands: int | Sequence[int | None] | None = None,
    *,
    cv: Any = None,
    estimator: Any = None,
    preprocessing: Any = None,
    baselines: bool = True,
    max_train: int | None = MAX_TRAIN,
    max_test: int | None = MAX_TEST,
    keep_predictions: bool = False,
    random_state: int | None = 0,
    n_jobs: int | None = None,
) -> xr.Dataset:
    """Score selectors beside even spacing, random bands and all bands, on untouched samples.

    Preprocessing, selection and the model are fitted anew on the training samples of each split.

    Parameters
    ----------
    data : xarray.Dataset
        A cube or a table, with its target and groups.
    selectors : list or dict
        Selectors or their names; a dict gives them names of your own. scikit-learn's work too.
    n_bands : int or list of int, optional
        The band counts to try. None leaves each selector as it was set, free to decide. It is
        labelled 0 in the result, and the baselines then take as many bands as the first selector.
    cv : optional
        As in :func:`~bandlab.evaluation.make_splits`. By default, five folds of spatial blocks or
        of groups; ``"random"`` is the papers' protocol.
    estimator : str or estimator, optional
        The model that is scored: ``"svm"`` (the default), ``"gda"`` or ``"knn"`` for classes,
        ``"pls"`` (the default) or ``"knn"`` for a quantity, or any scikit-learn estimator.
    preprocessing : optional
        Steps from :mod:`bandlab.selection.preprocessing`, or their names.
    baselines : bool
        Whether to add ``EvenSpacing``, ``RandomBands`` and ``AllBands``.
    max_train, max_test : int or None
        The most samples on each side of a split; more are thinned at random, class by class.
    keep_predictions : bool
        Whether to keep what was ``measured`` and ``predicted`` for each tested sample.
    random_state : int, optional
        Seeds the splits. In each split a selector gets a new seed, derived from its own or this.
    n_jobs : int, optional
        How many runs at once; by default one a core. Unless it is 1, an active Dask client is used.

    Returns
    -------
    xarray.Dataset
        ``score`` on ``(method, n_bands, split)``: accuracy for classes, R² for a quantity, and
        with no target the R² with which the chosen bands rebuild all bands. Beside it are the
        other measures, ``selected`` and, from two splits on, ``score_low``, ``score_high``,
        ``stability`` and ``agreement``. ``attrs["notes"]`` says what limits the result.
        Pick a method with ``.loc[name]`` or ``.sel({"method": name})``: xarray keeps the keyword
        ``method=`` for itself. :func:`~bandlab.evaluation.summarise` gives a plain table.

    Examples
    --------
    >>> from bandlab import datasets
    >>> result = compare(datasets.load("indian_pines"), [], n_bands=[3, 6], cv=2, estimator="gda")
    >>> result.score.dims, result.method.values.tolist()
    (('method', 'n_bands', 'split'), ['EvenSpacing', 'RandomBands', 'AllBands'])
    """
    steps = as_steps(preprocessing)
    pool = Pool(data, steps)
    splitter = splitter_for(pool, cv)
    folds = Folds(pool, split_pool(pool, splitter, random_state), max_train, max_test, random_state)
    return compare_folds(
        folds,
        named_selectors(selectors, baselines),
        band_counts(n_bands, pool.seen.n_bands),
        make_model(estimator, pool.kind),
        steps,
        protocol=splitter.describe(pool),
        keep_predictions=keep_predictions,
        random_state=random_state,
        n_jobs=n_jobs,
    )


def compare_folds(
    folds: Folds,
    methods: Mapping[str, Any],
    counts: Sequence[int],
    model: Any,
    steps: Sequence[Any],
    *,
    protocol: str,
    keep_predictions: bool,
    random_state: int | None,
    n_jobs: int | None,
) -> xr.Dataset:
    """:func:`compare`, on checked arguments and samples that are already in memory."""
    keep = keep_predictions and folds.pool.kind is not None
    first = next(iter(methods))
    keys = [
        Key(name, count, split)
        for split in range(len(folds))
        for name, selector in methods.items()
        for count in (counts[:1] if selector is None else counts)
    ]
    outcomes: dict[Key, Outcome] = {}

    def follows(key: Key) -> bool:
        """Whether this is a baseline that has to wait for the first selector's count."""
        baseline = key.method in (EVEN, RANDOM) and key.method != first
        free = not (key.n_bands or getattr(methods[key.method], "n_features_to_select", None))
        return baseline and free and methods[first] is not None

    def tasks(wave: list[Key]) -> Iterator[Task]:
        for split in range(len(folds)):
            fold, seeded_model = folds[split], _seeded(model, random_state, split)
            for key in (key for key in wave if key.split == split):
                selector, count = methods[key.method], key.n_bands
                if follows(key):
                    count = len(outcomes[Key(first, 0, split)].bands)
                if selector is not None:
                    selector = with_count(_seeded(selector, random_state, split), count)
                bands = f" with {count} bands" if count and selector is not None else ""
                name = f"{key.method}{bands}, split {split + 1} of {len(folds)}"
                yield name, partial(_score, name, fold, selector, seeded_model, steps, keep)

    for wave in ([key for key in keys if follows(key) == late] for late in (False, True)):
        if wave:
            outcomes.update(zip(wave, run_all(tasks(wave), len(wave), n_jobs), strict=True))
    for key in keys:
        if methods[key.method] is None:
            outcomes.update({key._replace(n_bands=count): outcomes[key] for count in counts})
    settings = {
        "protocol": f"{len(folds)} {protocol}",
        "model": " ".join(repr(model).split()),
        "preprocessing": ", ".join(map(repr, steps)),
        **({} if random_state is None else {"random_state": random_state}),
    }
    return assemble(outcomes, list(methods), counts, folds).assign_attrs(settings)


def named_selectors(selectors: Any, baselines: bool) -> dict[str, Any]:
    """Each selector under a name of its own. None stands for all bands."""
    if isinstance(selectors, Mapping):
        methods = {str(name): as_selector(each) for name, each in selectors.items()}
    else:
        methods, seen = {}, Counter[str]()
        listed = selectors if isinstance(selectors, list | tuple) else [selectors]
        for selector in map(as_selector, listed):
            own = selector.selector if isinstance(selector, OutsideSelector) else selector
            name = ALL if own is None else type(own).__name__
            seen[name] += 1
            methods[name if seen[name] == 1 else f"{name} {seen[name]}"] = selector
    if baselines:
        for name, baseline in {EVEN: EvenSpacing(), RANDOM: RandomBands(), ALL: None}.items():
            methods.setdefault(name, baseline)
    if not methods:
        raise BandlabError("there is nothing to compare; give at least one selector")
    return methods


def band_counts(n_bands: Any, n_usable: int) -> list[int]:
    """The distinct counts in the order given, with 0 for a selector's own choice."""
    counts = list(n_bands) if np.iterable(n_bands) else [n_bands]
    for count in counts or [n_bands]:
        if count is not None and not (isinstance(count, Integral) and int(count) >= 1):
            raise BandlabError(f"a band count must be a whole number of at least 1, not {count!r}")
        if count is not None and int(count) > n_usable:
            raise BandlabError(f"{count} bands were asked for, but only {n_usable} are usable")
    return list(dict.fromkeys(int(count or 0) for count in counts))


def with_count(selector: Any, count: int) -> Any:
    """A copy of a selector that chooses this many bands, or as it was set to if that is 0."""
    return clone(selector).set_params(**({"n_features_to_select": count} if count else {}))


def _seeded(estimator: Any, random_state: int | None, split: int) -> Any:
    """A copy in which every seed has a value for this split, derived from its own or ours."""
    estimator = clone(estimator)
    for name, own in estimator.get_params().items():
        if name.rpartition("__")[2] == "random_state":
            base = int(own) if isinstance(own, Integral) else random_state
            seed = np.random.SeedSequence(base, spawn_key=[split]).generate_state(1)[0]
            estimator.set_params(**{name: int(seed) >> 1})
    return estimator


def _score(
    name: str, fold: Fold, selector: Any, model: Any, steps: Sequence[Any], keep: bool
) -> Outcome:
    try:
        run = score_fold(fold, search(fold.train, selector, steps), model)
    except ValueError as error:
        raise BandlabError(f"{name}: {' '.join(str(error).split())}") from error
    except Exception as error:
        if not isinstance(error, Stopped):
            error.add_note(f"This happened in {name}.")
        raise
    n_evaluations = getattr(run.selector, "n_evaluations_", 0)
    return Outcome(
        run.measures, run.bands, run.needed, n_evaluations, run.predicted if keep else None
    )
