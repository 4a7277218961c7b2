"""The bands that an analysis ends with, and all that can be said of them or made from them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import xarray as xr

from bandlab.core.errors import BandlabError
from bandlab.core.wavelength import band_labels, wavelength_units
from bandlab.evaluation.chain import Chain, Search, preprocess, search, train_model
from bandlab.evaluation.instrument import GivenBands, through_filters
from bandlab.evaluation.maps import predict_map
from bandlab.evaluation.stability import likeness
from bandlab.evaluation.summary import gain_text, score_text, verdict

if TYPE_CHECKING:
    from bandlab.evaluation.analysis import Analysis

BY_HAND = "Your bands"
_MOST_SUBSTITUTES = 3
# A substitute shares at least half of the variance that only the chosen band brings.
_LEAST_LIKENESS = 0.5**0.5


@dataclass(frozen=True, eq=False)
class Choice:
    """A method's bands from all the samples, or those bands after :meth:`edited`.

    ``score`` is the method's, from splits in which it chose without the test samples. Once edited
    it is that of these very bands, which were chosen with every sample in view.
    """

    # In quotes, since inspect.signature would look up a name that only type checkers import.
    analysis: "Analysis"  # noqa: UP037
    method: str
    n_bands: int
    found: Search
    original: Choice | None = None

    @cached_property
    def chain(self) -> Chain:
        """The preprocessing, the selector and a model trained on its bands."""
        return train_model(self.analysis.samples, self.found, self.analysis.model)

    @property
    def bands(self) -> np.ndarray:
        """The positions of the bands, in file order."""
        return self.chain.bands

    @property
    def run(self) -> xr.Dataset:
        """The measures and predictions of each split."""
        if self.original is not None:
            return self._fixed_run
        return self.analysis.scores.sel({"method": self.method, "n_bands": self.n_bands})

    @property
    def score(self) -> float:
        return float(self.run["score"].mean())

    def edited(self, bands: Iterable[int]) -> Choice:
        """The same analysis with the bands at these positions."""
        original, bands = self.original or self, sorted(set(bands))
        if bands == original.bands.tolist():
            return original
        if not bands:
            raise BandlabError("keep at least one band")
        for band in set(bands) - set(self._candidates):
            labels = band_labels(self.analysis.data)
            name = labels[band] if 0 <= band < len(labels) else f"band {band}"
            raise BandlabError(f"{name} is bad, constant or outside the limits; take another")
        found = search(self.analysis.samples, self._given(bands), self.analysis.steps)
        return replace(original, found=found, original=original)

    @cached_property
    def verdict(self) -> str:
        """What the score means, in a sentence or two."""
        if self.original is None:
            return verdict(self.analysis.scores, self.method, self.n_bands)
        kind, before = self.run.attrs["kind"], float(self.original._fixed_run["score"].mean())
        return (
            f"No longer untouched: these bands were set with the test samples in view, so their "
            f"score flatters. Scored in the same way, the bands of {self.method} get "
            f"{score_text(before, kind)}; your change makes {gain_text(self.score - before, kind)}."
        )

    @cached_property
    def notes(self) -> list[str]:
        """How the score came about, and what limits it."""
        analysis, attrs = self.analysis, self.analysis.scores.attrs
        notes = [
            f"Scores are means over {attrs['protocol']}. In each, preprocessing, selection and the "
            f"model saw only the training samples. {self.method} then chose its final bands from "
            "all the samples."
        ]
        own = self.original or self
        if (counts := own.run["n_selected"]).min() < counts.max() or counts[0] != len(own.bands):
            span = " to ".join(dict.fromkeys(map(str, (int(counts.min()), int(counts.max())))))
            notes.append(
                f"It set its own count: {span} in the splits, and {len(own.bands)} in the end. "
                f"Ask for {len(own.bands)} bands to score just that many."
            )
        if (n_tried := len(analysis.selectors) * len(analysis.counts)) > 1:
            notes.append(f"The best of {n_tried} scores is likely to be a little lucky.")
        return notes + attrs["notes"].splitlines()

    @cached_property
    def on_spectrum(self) -> xr.Dataset:
        """For every band: its ``spread`` of values, and if it is ``usable`` and ``selected``."""
        spectra, positions = self.analysis.samples["spectra"], np.arange(len(self.chain.usable))
        spread = np.percentile(spectra.to_numpy(), [5, 50, 95], axis=0)
        variables = {
            "spread": (("percentile", "band"), spread, spectra.attrs),
            "usable": ("band", np.isin(positions, self._candidates)),
            "selected": ("band", np.isin(positions, self.bands)),
        }
        return xr.Dataset(variables, spectra.isel(sample=0, drop=True).coords)

    @cached_property
    def along_bands(self) -> xr.Dataset:
        """The same and, with two splits or more, the method's ``stability`` at every band."""
        if "stability" not in (run := (self.original or self).run):
            return self.on_spectrum
        return self.on_spectrum.assign(stability=run["stability"].variable)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each band: its number from 0, wavelength or name, stability and substitutes."""
        chosen, labels = self.along_bands.isel(band=self.bands), band_labels(self.along_bands)
        table = pd.DataFrame({"band": chosen["band"].to_numpy()})
        if "wavelength" in chosen.coords:
            table["wavelength"], table["units"] = chosen["wavelength"], wavelength_units(chosen)
        for name, column in {"band_name": "name", "stability": "stability"}.items():
            if name in chosen.variables:
                table[column] = chosen[name].to_numpy()
        values = self.chain.all_bands(self.analysis.samples["spectra"])
        alike = likeness(values, np.searchsorted(self._candidates, self.bands))
        table["substitutes"] = [
            "; ".join(
                labels[self._candidates[other]]
                for other in np.argsort(-row, kind="stable")[:_MOST_SUBSTITUTES]
                if row[other] >= _LEAST_LIKENESS
            )
            for row in alike
        ]
        return table

    def reduced(self) -> xr.Dataset:
        """The data as the model sees it: preprocessed, and in only these bands. Lazy stays lazy."""
        return self.found.selector.transform(
            preprocess(self.found.preprocessing, self.analysis.data)
        )

    def predicted_map(self, stride: int = 1) -> xr.DataArray:
        """The final model's prediction for every ``stride``-th pixel of a cube, each way."""
        data = self.analysis.data
        if "target" not in data or data["spectra"].ndim != 3:
            raise BandlabError("a map needs a cube with a target")
        every = dict.fromkeys(
            self.analysis.folds.pool.seen.given.dims[:2], slice(None, None, stride)
        )
        return predict_map(self.chain, data.isel(every), n_jobs=self.analysis.n_jobs)

    @cached_property
    def _candidates(self) -> np.ndarray:
        """The positions of the bands that are left to choose from after preprocessing."""
        table = self.analysis.samples["spectra"]
        left = preprocess(self.found.preprocessing, table[:1])["band"][self.chain.kept]
        return np.flatnonzero(np.isin(table["band"], left))

    @cached_property
    def _fixed_run(self) -> xr.Dataset:
        scores = self.analysis.compare({BY_HAND: self._given(self.bands)}, [0])
        return scores.isel({"method": 0, "n_bands": 0})

    def _given(self, bands: Iterable[int]) -> object:
        numbers = self.analysis.samples["band"].to_numpy()[list(bands)].tolist()
        return through_filters(GivenBands(bands=numbers), self.analysis.filter_width)
