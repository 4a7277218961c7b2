"""A fair sample of the labelled spectra, with the groups that must be left out together."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from bandlab.core.observations import Observations
from bandlab.core.target import has_label
from bandlab.criteria.folds import sample_units
from bandlab.selection.strata import ranks_within


class LabelledSample(NamedTuple):
    """Spectra, their class numbers or ``(sample, target)`` quantities, and their group numbers."""

    values: np.ndarray
    target: np.ndarray
    groups: np.ndarray

    def rows(self, wanted: np.ndarray) -> LabelledSample:
        return LabelledSample(*(array[wanted] for array in self))


def draw_sample(data: Observations, size: int, rng: np.random.Generator) -> LabelledSample:
    """Up to ``size`` labelled spectra, in an order of which any start holds each class in turn."""
    assert data.target is not None
    labelled = has_label(data.target)
    positions = np.flatnonzero(labelled)
    by_class = data.kind == "classes"
    strata = data.classes[1].ravel() if by_class else np.zeros(labelled.size, dtype=int)
    wanted = np.zeros(labelled.size, dtype=bool)
    wanted[positions[_interleaved(strata[positions], rng)[:size]]] = True
    values, target, groups, positions = data.gather(wanted.reshape(labelled.shape))
    assert target is not None
    strata = pd.factorize(strata[positions], sort=True)[0]
    target = strata if by_class else target.reshape(len(values), -1).astype(float)
    sample = LabelledSample(values, target, _units(values, strata, groups))
    return sample.rows(_interleaved(strata, rng))


def _interleaved(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random order that starts with one of each stratum, and goes on in proportion."""
    shuffled = rng.permutation(len(strata))
    strata = strata[shuffled]
    return shuffled[np.argsort(ranks_within(strata) / np.bincount(strata)[strata], kind="stable")]


def _units(values: np.ndarray, strata: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """Numbers that join the samples of a group, and samples with the very same spectrum."""
    if groups is not None:
        named = pd.Series(groups)
        # Without its only group a class could never be predicted, whatever the bands.
        groups = named.where(named.groupby(strata).transform("nunique") > 1).to_numpy()
    return sample_units(values, groups)
