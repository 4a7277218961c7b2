"""Choose another target or other groups for data that is already open."""

from typing import Any

import xarray as xr

from bandlab.core.errors import BandlabError
from bandlab.core.target import as_target
from bandlab.io.options import ReadOptions
from bandlab.io.tables.columns import find_column
from bandlab.io.tables.labels import set_apart, with_labels


def relabel(
    data: xr.Dataset, *, target: str | None = None, groups: str | None = None, kind: Any = None
) -> xr.Dataset:
    """The data with one of its outputs or sample coordinates as ``target`` or ``groups``.

    >>> import pandas as pd
    >>> from bandlab import make_dataset
    >>> both = make_dataset([[1, 2], [3, 4]], target=pd.DataFrame({"fat": [3.5, 4], "ash": [1, 2]}))
    >>> relabel(both, target="fat").target.values
    array([3.5, 4. ])
    """
    target, groups = _unless_held(data, "target", target), _unless_held(data, "groups", groups)
    if target is not None or groups is not None:
        if data["spectra"].ndim != 2:
            raise BandlabError("an image has no columns to choose a target or groups from")
        if target is not None and "output" in data.dims:
            old = data["target"]
            outputs = {str(n): ("sample", old.sel(output=n).data) for n in old["output"].data}
            data, kind = data.drop_dims("output").assign_coords(outputs), kind or "quantity"
        options = ReadOptions(target=target, groups=groups, kind=kind)
        data = with_labels(*set_apart(data), options, None)
    if kind is not None and "target" in data:
        data = data.assign(target=as_target(data["target"], data["spectra"], kind))
    return data


def _unless_held(data: xr.Dataset, role: str, name: str | None) -> str | None:
    """None if the name is that of the target or groups which the data already has."""
    held = [role, data[role].attrs.get("long_name", role)] if role in data else []
    return None if name is None or find_column(name, sorted(set(held))) else name
