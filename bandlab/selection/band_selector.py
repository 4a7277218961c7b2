"""The recommended selector."""

from functools import partial
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
import xarray as xr
from sklearn.utils._param_validation import Interval

from bandlab.core.model import as_spectra
from bandlab.core.observations import Observations
from bandlab.core.progress import steps
from bandlab.core.threads import blas_threads
from bandlab.core.trace import Recorder
from bandlab.search.room import Room
from bandlab.search.swaps import grow, with_each
from bandlab.selection.band_count import error_by_count, fewest
from bandlab.selection.base import Selection, Selector
from bandlab.selection.filters import filter_windows, filtered_spectra, mean_of_windows
from bandlab.selection.goals import Goal, goal_for
from bandlab.selection.limits import make_room, within_limits

_WIDTH = Interval(Real, 0, None, closed="left")


class BandSelector(Selector):
    """The recommended selector: for classes, for quantities or with no labels, with no tuning.

    It adds the bands that help a linear model most, one by one, and then swaps them for better
    ones. What is better depends on the target:

    - **Classes:** a lower log loss of an RBF kernel ridge classifier on samples that it leaves out.
      Groups, and samples with the very same spectrum, are left out together. Of more than 2,048
      labelled samples, that many are drawn from the classes in proportion.
    - **Quantities**, one or several: a linear model on the bands comes closer to a ridge model on
      all of them, whose penalty is tuned on left-out samples or groups.
    - **No labels:** the bands rebuild more of the whole spectrum, in units of each band's noise.

    Ranges, spacings and widths are in the units of the data's axis: its wavelengths or wavenumbers
    if it has them, and otherwise its band numbers, counted from 0.

    Parameters
    ----------
    n_features_to_select : int, optional
        How many bands, the required ones included. By default the fewest, up to 30, that do as well
        as any number within the noise.
    allowed_ranges : list of (low, high), optional
        Only bands in these ranges are used, ends included. An end of None is open.
    excluded_bands : list of float or str, optional
        Bands that are never used. A number is always a place on the axis, so ``860`` is the band
        nearest to that wavelength. Text is a band's name, or its number written as ``"band 7"``.
    required_bands : list of float or str, optional
        Bands that must be chosen, named like the excluded ones.
    min_spacing : float, optional
        The least distance between two chosen bands.
    filter_width : float, optional
        The full width of a filter. Each band stands for the mean of the allowed bands within half
        of this from it, both in the search and in what ``transform`` returns.
    random_state : int, default 0
        The seed. It is fixed by default, so that the same data give the same bands.
    n_jobs : int, optional
        Threads for the search with classes. The result does not depend on them.

    Attributes
    ----------
    n_evaluations_ : int
        How many subsets were scored, apart from the searches inside folds that set the count.
    windows_ : list of ndarray or None
        With a filter width, the positions of the bands behind each column of ``transform``.

    References
    ----------
    Allen (1974), Technometrics 16, 125–127, for left-out errors in closed form. Paul, Bair, Hastie
    and Tibshirani (2008), Annals of Statistics 36, 1595–1618, for selecting on predictions.

    Examples
    --------
    >>> spectra = np.random.default_rng(0).normal(size=(200, 30))
    >>> protein = spectra[:, 4] - 2 * spectra[:, 17] + 0.1 * np.sin(np.arange(200))
    >>> BandSelector().fit(spectra, protein).get_support(indices=True)
    array([ 4, 17])
    >>> limited = BandSelector(2, allowed_ranges=[(0, 25)], required_bands=[9])
    >>> limited.fit(spectra, protein).get_support(indices=True)
    array([ 9, 17])
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **Selector._parameter_constraints,
        "allowed_ranges": ["array-like", None],
        "excluded_bands": ["array-like", None],
        "required_bands": ["array-like", None],
        "min_spacing": [_WIDTH, None],
        "filter_width": [_WIDTH, None],
        "random_state": ["random_state"],
        "n_jobs": [Integral, None],
    }

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        allowed_ranges: list[tuple[float | None, float | None]] | None = None,
        excluded_bands: list[float | str] | None = None,
        required_bands: list[float | str] | None = None,
        min_spacing: float | None = None,
        filter_width: float | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.allowed_ranges = allowed_ranges
        self.excluded_bands = excluded_bands
        self.required_bands = required_bands
        self.min_spacing = min_spacing
        self.filter_width = filter_width
        self.random_state = random_state
        self.n_jobs = n_jobs

    def transform(self, X: Any) -> Any:
        """Keep the chosen bands, or with a filter width the mean under each filter."""
        centres = super().transform(X)
        if self.windows_ is None or not self.filter_width:
            return centres
        if not isinstance(X, xr.Dataset | xr.DataArray):
            return mean_of_windows(np.asarray(X, dtype=np.asarray(centres).dtype), self.windows_)
        passed = partial(filtered_spectra, windows=self.windows_, width=self.filter_width)
        if isinstance(X, xr.DataArray):
            return passed(as_spectra(X), centres)
        spectra = passed(as_spectra(X["spectra"]), centres["spectra"])
        return centres.assign_coords(spectra.coords).assign(spectra=spectra)

    def _select(self, data: Observations) -> Selection:
        allowed = within_limits(data, self.allowed_ranges, self.excluded_bands)
        room = make_room(allowed, self.required_bands, self.min_spacing, self.n_features_to_select)
        windows = filter_windows(room.places, self.filter_width) if self.filter_width else None
        # Separate streams, so that asking for the count that was found gives the same bands.
        seeds = np.random.default_rng(self.random_state).integers(2**63, size=2)
        preparing, searching = map(np.random.default_rng, seeds)
        goal = goal_for(allowed, windows, preparing, self.n_jobs)
        positions = np.searchsorted(data.usable, allowed.usable)
        # On matrices this small, BLAS's threads cost several times what they save.
        with blas_threads(1):
            asked = self.n_features_to_select
            curve = xr.Dataset() if asked else error_by_count(goal, room, preparing)
            path = [room.required] if len(room.required) else []
            path += grow(goal.guide, room, room.required, asked or fewest(curve))
            path += goal.improve(room, path[-1], searching)
            n_evaluations = goal.n_evaluations
            trace = _trace(goal, room, path, positions, data.n_bands).merge(curve)
        self.windows_ = None
        if windows is not None:
            self.windows_ = [allowed.usable[windows[band]] for band in np.sort(path[-1])]
        return Selection(positions[path[-1]], n_evaluations, trace)


def _trace(
    goal: Goal, room: Room, path: list[np.ndarray], positions: np.ndarray, n_bands: int
) -> xr.Dataset:
    """Each step's subset and error, and what each band would add to the bands that it kept."""
    recorder = Recorder("step", chosen=("band",), error=(), gain=("band",))
    bands = np.arange(n_bands)
    for step in steps("Recording the search", len(path)):
        subset = path[step]
        kept = subset[np.isin(subset, path[step - 1] if step else room.required)][None]
        values = with_each(goal.guide, kept, room.free(kept))[0]
        before = goal.guide.of_subsets(kept)[0]
        gain = np.full(n_bands, np.nan, dtype=np.float32)
        gain[positions] = np.where(values > -np.inf, values - before, np.nan) / (1 - before or 1)
        chosen = np.isin(bands, positions[subset])
        recorder.add(step, chosen=chosen, error=goal.error(subset), gain=gain)
    return recorder.dataset(story="swaps", criterion=goal.error_name).assign(
        allowed=("band", np.isin(bands, positions)),
        required=("band", np.isin(bands, positions[room.required])),
    )
