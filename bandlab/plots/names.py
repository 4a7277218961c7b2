"""Names of classes, features, bands and values, as ticks, legends and titles can hold them."""

import xarray as xr

from bandlab.plots.style import plain

_LONGEST_NAME = 28

#: Ticks for names that would not fit side by side, and the height in pixels that they take.
SLANTED, SLANTED_ROOM = {"tickangle": -40}, 100


def short(name: str) -> str:
    """A name as plain text, cut if it is long."""
    return plain(name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…")


def tick_text(place: float) -> str:
    """A place on the band axis to four digits, or in full if it has more before the point."""
    return f"{place:.4g}" if abs(place) < 1000 else f"{place:.0f}"


def value_title(spectra: xr.DataArray) -> str:
    """The title of an axis that shows these spectra's values."""
    return plain(spectra.attrs.get("long_name", "Value (the data's units)"))
