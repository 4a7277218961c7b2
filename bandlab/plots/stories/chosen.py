"""A selection that was made in one step."""

import xarray as xr

from bandlab.core.wording import counted
from bandlab.plots.spectrum import add_mean_spectrum, on_mean_spectrum
from bandlab.plots.storyboard import Frame, Storyboard
from bandlab.plots.style import panels


def storyboard(trace: xr.Dataset, data: xr.Dataset | None = None) -> Storyboard:
    figure = panels(1, 1, ["The chosen bands"], height=380)
    markers = add_mean_spectrum(figure, trace, 1, 1)
    selected = trace["selected"].to_numpy()
    caption = f"{trace.attrs['method']} took {counted(selected.sum(), 'band')} in one step."
    frame = Frame(caption, {markers: on_mean_spectrum(trace, selected)})
    return Storyboard(figure, 1, lambda step: frame)
