"""The objects of many pictures as one data set."""

from typing import NamedTuple

import numpy as np
import xarray as xr

from bandlab.core.model import make_dataset
from bandlab.core.progress import watch
from bandlab.imaging import thumbnails
from bandlab.imaging.features import centres, describe_regions, feature_table
from bandlab.imaging.regions import Region


class Described(NamedTuple):
    """All that is kept of one picture: an entry in each array for each of its objects."""

    features: np.ndarray
    centres: np.ndarray
    thumbnails: np.ndarray
    classes: list[str]
    photograph: list[str]

    @classmethod
    def of(
        cls, photograph: str, colour: np.ndarray, regions: list[Region], classes: list[str]
    ) -> Described:
        with watch(None):
            features = describe_regions(colour, regions)
        small = np.array([thumbnails.thumbnail(colour, region) for region in regions])
        return cls(features, centres(regions), small, classes, [photograph] * len(regions))


def collect(pictures: list[Described]) -> xr.Dataset:
    """The feature table, with ``groups`` if any two objects share a photograph."""
    features, places, small, classes, photographs = map(np.concatenate, zip(*pictures, strict=True))
    data = make_dataset(
        feature_table(features, places).assign_coords(photograph=("sample", photographs)),
        target=classes if any(classes) else None,
        groups=photographs if len(features) > len(pictures) else None,
    )
    return data.assign(thumbnail=(thumbnails.DIMS, small))
