"""What the recommended selector aims at, with classes, with quantities and with no labels."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
import scipy.linalg
from sklearn.utils.extmath import randomized_range_finder

from bandlab.core.errors import BandlabError
from bandlab.core.observations import Observations
from bandlab.core.progress import report, steps
from bandlab.criteria.least_squares import JITTER, ExplainedShare
from bandlab.criteria.noise import noise_deviation
from bandlab.criteria.ridge import KernelRidgeLoss, best_penalties, ridge_errors
from bandlab.criteria.scaling import standardised, unit_columns
from bandlab.search.room import Room
from bandlab.search.swaps import descend, refine, shake
from bandlab.selection.condensed import Condensed, check_size, condense, condense_table
from bandlab.selection.filters import every_filter
from bandlab.selection.labelled_sample import LabelledSample, draw_sample

# The most samples that a left-out error is taken on.
_MOST_FOR_CLASSES, _MOST_FOR_QUANTITIES = 2048, 1000
# What one search may spend: multiplications and rounds on shaking, trials on the kernel model.
_SHAKING_WORK, _MOST_ROUNDS, _MOST_COPIES = 4e9, 12, 24
_TRIALS = 600
# The kernel model's centres. The many short searches that set the count make do with fewer.
_CENTRES, _FEWER_CENTRES = 160, 64
# A swap must raise the log likelihood of the left-out classes by this much. Less is mostly luck.
_EVIDENCE = 2.0
# The noise-scaled spectra are rebuilt along at most this many of their main directions.
_MOST_DIRECTIONS = 256
_MOST_IN_A_COMB = 512


class Goal:
    """A least-squares criterion, the ``guide``, and the way to improve a subset."""

    error_name: ClassVar[str]
    guide: ExplainedShare

    def improve(
        self, room: Room, subset: np.ndarray, rng: np.random.Generator, effort: float = 1.0
    ) -> Iterator[np.ndarray]:
        """Better and better subsets of the same size."""
        settled = subset
        for settled in descend(self.guide, room, subset):
            yield settled
        # A descent goes round the subset about four times.
        n_descents = int(effort * _SHAKING_WORK / (4 * len(subset) * self.guide.cost(len(subset))))
        if n_copies := min(_MOST_COPIES, n_descents):
            n_rounds = min(n_descents // n_copies, round(effort * _MOST_ROUNDS))
            yield from shake(self.guide, room, settled, rng, n_rounds, n_copies)

    def error(self, subset: np.ndarray) -> float:
        """What :meth:`improve` lowers."""
        return 1 - self.guide.of_subsets(subset[None])[0]

    @property
    def n_evaluations(self) -> int:
        return self.guide.n_evaluations


class Reconstruction(Goal):
    """Rebuild every band, each measured in units of its own noise, from the filtered bands."""

    error_name = "Unexplained variance ÷ noise"

    def __init__(self, spectra: Condensed, windows: list[np.ndarray] | None) -> None:
        targets = spectra.rows / _noise(spectra)
        self._total = float((targets**2).sum())
        report("Finding the main directions", 0, 1)
        if (size := min(len(targets), _MOST_DIRECTIONS)) < targets.shape[1]:
            targets = targets @ randomized_range_finder(
                targets.T, size=size, n_iter=1, power_iteration_normalizer="QR", random_state=0
            )
        self._within_reach = float((targets**2).sum())
        report("Comparing the bands", 0, 1)
        self.guide = ExplainedShare(every_filter(spectra.rows, windows), targets)

    def error(self, subset: np.ndarray) -> float:
        explained = (1 - super().error(subset)) * self._within_reach
        return (self._total - explained) / self.guide.n_items


class Quantities(Goal):
    """Reproduce what a tuned ridge model on all the bands predicts.

    Those predictions hold less of the measurements' noise than the measurements do, so a thorough
    search finds little to overfit. ``joint`` is the bands followed by the targets, perhaps over
    more samples than ``sample`` holds.
    """

    error_name, loss_name = "Share of the full model missed", "Squared error ÷ variance"
    least_gain = JITTER

    def __init__(self, sample: LabelledSample, joint: Condensed) -> None:
        self.sample = LabelledSample(
            standardised(sample.values), standardised(sample.target), sample.groups
        )
        bands, targets = np.hsplit(unit_columns(joint.rows), [sample.values.shape[1]])
        # A penalty stands for a belief about the slopes, so it carries over to more samples.
        penalties = np.maximum(best_penalties(*self.sample) / joint.n_samples, JITTER)
        products, distinct, fitted = bands @ bands.T, np.unique(penalties), targets.copy()
        for step in steps("Fitting the model on all bands", len(distinct)):
            penalty, alike = distinct[step], penalties == distinct[step]
            factor = scipy.linalg.cho_factor(products + penalty * np.eye(len(products)))
            fitted[:, alike] -= penalty * scipy.linalg.cho_solve(factor, targets[:, alike])
        report("Comparing the bands", 0, 1)
        self.guide = ExplainedShare(bands, fitted)

    def on_rows(self, rows: np.ndarray) -> Quantities:
        sample = self.sample.rows(rows)
        return Quantities(sample, condense_table(np.hstack([sample.values, sample.target])))

    def losses(self, subset: np.ndarray) -> np.ndarray:
        """Each sample's squared error, as a share of the variance, when its group is left out."""
        values, targets, groups = self.sample
        errors = ridge_errors(values[:, subset], targets, groups).mean(axis=2)
        return errors[errors.mean(axis=1).argmin()]


class Classes(Goal):
    """Tell the classes apart with a kernel model, judged on samples that it leaves out."""

    error_name, loss_name = "Left-out log loss", "Log loss"

    def __init__(self, sample: LabelledSample, n_centres: int, n_jobs: int | None) -> None:
        self.sample, self._n_jobs = sample, n_jobs
        values = standardised(sample.values)
        self.least_gain = _EVIDENCE / len(values)
        self._judge = KernelRidgeLoss(values, sample.target, sample.groups, n_centres, n_jobs)
        self.losses = self._judge.losses
        indicators = np.eye(sample.target.max() + 1)[sample.target]
        # Halfway between counting every sample alike and counting every class alike.
        indicators /= np.maximum(indicators.sum(axis=0), 1) ** 0.25
        indicators -= indicators.mean(axis=0)
        report("Comparing the bands", 0, 1)
        self.guide = ExplainedShare(values, indicators)

    def on_rows(self, rows: np.ndarray) -> Classes:
        return Classes(self.sample.rows(rows), _FEWER_CENTRES, self._n_jobs)

    def improve(
        self, room: Room, subset: np.ndarray, rng: np.random.Generator, effort: float = 1.0
    ) -> Iterator[np.ndarray]:
        n_trials = round(effort * _TRIALS)
        return refine(self._judge, self.guide, room, subset, rng, n_trials, self.least_gain)

    def error(self, subset: np.ndarray) -> float:
        return float(self.losses(subset).mean())

    @property
    def n_evaluations(self) -> int:
        return self.guide.n_evaluations + self._judge.n_evaluations


def goal_for(
    data: Observations,
    windows: list[np.ndarray] | None,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> Reconstruction | Quantities | Classes:
    """The goal that suits the target. ``windows`` are the bands under each filter, if any."""
    if data.target is None:
        return Reconstruction(condense(data), windows)
    by_class = data.kind == "classes"
    sample = draw_sample(data, _MOST_FOR_CLASSES if by_class else _MOST_FOR_QUANTITIES, rng)
    if not np.ptp(sample.target, axis=0).any():
        raise BandlabError(
            f"the target has only one {'class' if by_class else 'value'}, so there is nothing to "
            "predict; leave it out to choose bands without labels"
        )
    check_size(sample.values)
    sample = sample._replace(values=every_filter(sample.values, windows))
    if by_class:
        return Classes(sample, _CENTRES, n_jobs)
    rows, n_samples = condense(data)
    bands, targets = np.hsplit(rows, [data.n_bands])
    joint = np.hstack([every_filter(bands, windows), targets])
    return Quantities(sample, Condensed(joint, n_samples))


def _noise(spectra: Condensed) -> np.ndarray:
    """The length of each column's noise, from a regression on its comb, such as every third band.

    With as many bands as samples a regression leaves no residual, so a comb has at most half that.
    """
    rows, n_samples = spectra
    n_combs = -(-rows.shape[1] // min(n_samples // 2, _MOST_IN_A_COMB))
    noise = np.empty(rows.shape[1])
    for first in steps("Estimating the noise", n_combs):
        comb = np.ascontiguousarray(rows[:, first::n_combs])
        unbias = np.sqrt((n_samples - 1) / (n_samples - comb.shape[1]))
        noise[first::n_combs] = unbias * noise_deviation(comb.T @ comb)
    # Data with no noise at all must not be measured against rounding error.
    return np.maximum(noise, np.sqrt(10 * JITTER) * np.linalg.norm(rows, axis=0))
