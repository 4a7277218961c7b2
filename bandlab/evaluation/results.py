"""The Dataset that a comparison returns. It holds only numbers and text, so it saves to netCDF."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from bandlab.core.model import band_coords
from bandlab.core.wavelength import with_wavelength_index
from bandlab.evaluation.intervals import half_width, wilson
from bandlab.evaluation.measures import SCORE_TITLES, TITLES
from bandlab.evaluation.samples import Folds
from bandlab.evaluation.stability import neighbour_distance, stability

EVEN, RANDOM, ALL = BASELINES = ("EvenSpacing", "RandomBands", "AllBands")
RUN = ("method", "n_bands", "split")
_MOST_NAMED = 6


class Key(NamedTuple):
    """Which run of a comparison."""

    method: str
    n_bands: int
    split: int


class Outcome(NamedTuple):
    """What is kept of a run."""

    measures: dict[str, float]
    bands: np.ndarray
    needed: np.ndarray
    n_evaluations: int
    predicted: np.ndarray | None


def assemble(
    outcomes: Mapping[Key, Outcome], methods: Sequence[str], counts: Sequence[int], folds: Folds
) -> xr.Dataset:
    """Label the outcome of every run, and add the intervals, the stability and the notes."""
    pool, spectra = folds.pool, folds.pool.seen.given
    shape = (len(methods), len(counts), len(folds))
    runs = [outcomes[Key(*key)] for key in product(methods, counts, range(len(folds)))]
    titles = {**TITLES, "score": SCORE_TITLES[pool.kind]}
    columns: dict[str, Any] = {
        **{name: [run.measures[name] for run in runs] for name in runs[0].measures},
        "n_selected": [len(run.bands) for run in runs],
        "n_needed": [len(run.needed) for run in runs],
        "n_evaluations": [run.n_evaluations for run in runs],
    }
    selected = np.zeros((len(runs), spectra.shape[-1]), dtype=bool)
    for row, run in zip(selected, runs, strict=True):
        row[run.bands] = True
    result = xr.Dataset(
        {name: (RUN, np.reshape(column, shape)) for name, column in columns.items()},
        {"method": list(methods), "n_bands": list(counts), "split": np.arange(len(folds))},
    ).assign_coords(band_coords(spectra))
    for name in columns:
        result[name].attrs["long_name"] = titles[name]
    result["selected"] = ((*RUN, "band"), selected.reshape(*shape, -1))
    result["n_train"] = ("split", [len(train) for train, _ in folds.members])
    result["n_test"] = ("split", [len(test) for _, test in folds.members])
    ratio = np.mean([split.test.sum() / split.train.sum() for split in folds.splits])
    result.attrs = {"kind": pool.kind or "none", "test_to_train": float(ratio)}
    if len(folds) > 1:
        n_tested = len(np.unique(np.concatenate([test for _, test in folds.members])))
        _add_spread(result, n_tested, neighbour_distance(spectra))
    if runs[0].predicted is not None:
        _add_predictions(result, runs, folds)
    return with_wavelength_index(result).assign_attrs(notes="\n".join(_notes(result, folds)))


def _add_spread(result: xr.Dataset, n_tested: int, distance: float) -> None:
    mean, half = result.score.mean("split"), half_width(result.score, result.test_to_train)
    low, high = mean - half, mean + half
    if result.kind == "classes":
        # Splits can agree by luck, as when each gets all of its few samples right.
        least, most = wilson(mean, n_tested)
        low, high = low.clip(max=least).clip(min=0), high.clip(min=most)
    result["score_low"], result["score_high"] = low, high.clip(max=1)
    result["stability"], result["agreement"] = stability(result.selected, distance)
    result["stability"].attrs["neighbour_distance"] = distance


def _add_predictions(result: xr.Dataset, runs: list[Outcome], folds: Folds) -> None:
    """The test samples of all splits, end to end along ``tested``. Classes are given as codes."""
    pool = folds.pool
    assert pool.target is not None
    tested = np.concatenate([test for _, test in folds.members])
    predicted = np.concatenate([np.asarray(run.predicted) for run in runs])
    measured = pool.target[tested]
    if pool.kind == "classes":
        measured = pool.codes[tested]
        predicted = pd.Index(pool.classes).get_indexer(pd.Index(predicted)).astype(np.int16)
        result.coords["class_name"] = ("class", pool.class_names)
    dims = ("tested", "output")[: measured.ndim]
    result["measured"] = (dims, measured)
    result["predicted"] = (
        (*RUN[:2], *dims),
        predicted.reshape(*result.score.shape[:2], *measured.shape),
    )
    result.coords["position"] = ("tested", pool.positions[tested])
    if pool.seen.target is not None and "output" in pool.seen.target.coords:
        result.coords["output"] = pool.seen.target["output"].to_numpy()


def _notes(result: xr.Dataset, folds: Folds) -> Iterator[str]:
    pool = folds.pool
    if pool.kind is None:
        yield (
            "There is no target, so there is no accuracy. The score is how well the chosen bands "
            "rebuild all bands of held-out spectra."
        )
    if pool.n_incomplete:
        flat = ", or the same value in every band," if pool.drops_flat else ""
        yield f"{pool.n_incomplete:,} spectra with missing values{flat} were left out."
    for side, name in enumerate(("training", "test")):
        offered = max(int(tuple(split)[side].sum()) for split in folds.splits)
        used = max(len(members[side]) for members in folds.members)
        if used < offered:
            yield f"Each split used at most {used:,} of up to {offered:,} {name} samples."
    if pool.kind == "classes":
        trained, tested = (
            np.array([np.bincount(pool.codes[each], minlength=len(pool.classes)) for each in side])
            for side in zip(*folds.members, strict=True)
        )
        if (untrained := (trained == 0).any(axis=0)).any():
            yield f"Missing from training in some splits: {_listed(pool.class_names, untrained)}."
        if (untested := (tested == 0).all(axis=0)).any():
            yield (
                "Too small or too compact to both train and test, so not in the score: "
                f"{_listed(pool.class_names, untested)}."
            )
    some = result.drop_sel(method=ALL, errors="ignore")
    if (some.n_needed > some.n_selected).any():
        yield (
            f"Preprocessing reads bands that were not selected: up to "
            f"{int(some.n_needed.max())} in all. An instrument with only the selected bands "
            "would not reach this score."
        )


def _listed(names: Sequence[str], marked: np.ndarray) -> str:
    found = [names[index] for index in np.flatnonzero(marked).tolist()]
    more = f" and {len(found) - _MOST_NAMED} more" if len(found) > _MOST_NAMED else ""
    return "; ".join(found[:_MOST_NAMED]) + more
