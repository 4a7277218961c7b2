import numpy as np
import pytest
import xarray as xr

import bandlab as bl
from bandlab.plots.clusters import cluster_maps
from bandlab.plots.geometry import uprights
from bandlab.plots.images import NO_DATA, png
from bandlab.plots.names import tick_text
from bandlab.plots.predictions import class_map
from bandlab.plots.sample_spectra import spectra_figure


def legend(target, kind):
    """How many spectra each entry of the legend stands for."""
    data = bl.make_dataset(np.random.default_rng(0).random((len(target), 3)))
    data["target"] = ("sample", target, {"kind": kind})
    return {line.name: len(line.x) // 4 for line in spectra_figure(data).data}


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ([1.5, 1.5, np.nan], {"1.5": 2, "Other or none": 1}),
        ([np.nan, np.nan], {"Other or none": 2}),
        ([0.0] * 9 + [9.5], {"0 to 9.5": 10}),
        (
            np.arange(20001.0, 20007),
            {"20001 to 20002": 2, **{f"{n} to {n + 1}": 1 for n in range(20002, 20006)}},
        ),
    ],
)
def test_the_legend_gives_the_true_ranges_of_a_quantity(target, expected):
    assert legend(target, "quantity") == expected


def test_a_rare_class_is_among_the_spectra_shown():
    target = np.array(["oak"] * 500 + ["elm"] * 500)
    target[1:4] = "ash"
    assert legend(target, "classes") == {"ash": 1, "elm": 60, "oak": 60}


def test_a_map_with_no_labels_is_blank():
    blank = png(np.full((3, 3, 3), NO_DATA, dtype=np.uint8))
    assert class_map({"Labels": xr.DataArray(np.full((3, 3), np.nan))}).data[0].source == blank
    assert cluster_maps({"Clusters": np.full((3, 3), -1)}).data[0].source == blank


def test_ticks_keep_every_whole_digit():
    assert list(map(tick_text, [860.34, 2498.2, 12489.4])) == ["860.3", "2498", "12489"]


def test_upright_strokes_are_kept_apart():
    strokes = uprights([4, 7], 0, [1, 2])
    np.testing.assert_array_equal(strokes["x"], [4, 4, np.nan, 7, 7, np.nan])
    np.testing.assert_array_equal(strokes["y"], [0, 1, np.nan, 0, 2, np.nan])
