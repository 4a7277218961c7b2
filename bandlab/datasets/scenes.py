"""Two small scenes: Salinas-A from AVIRIS, and a piece of the Amazon from Landsat 5."""

import json
import warnings
from pathlib import Path

import xarray as xr

from bandlab.core.atomic import atomic_path
from bandlab.datasets.crediting import credited
from bandlab.datasets.fetching import data_home, fetch, on_github
from bandlab.io.cubes.products.landsat import THEMATIC_MAPPER
from bandlab.io.opening import open_data

_SALINAS = (
    "salinas_a",
    {
        "SalinasA_corrected.mat": (
            "d75684ed3ab71a1024cee0f9db9061f50a3523a92ff5edfbbb1eed976b9f1721"
        ),
        "SalinasA_gt.mat": "17814c1d3296c0e29b27f320f2c4174d2a68adb87e376abe78f02923e2c2e454",
    },
    on_github("AngryCai/GraphConvSC", "00d051f835dcf6d66c6c099a1c91c62ff76fa78c", "HSI_Datasets"),
)
_SALINAS_CROPS = {
    1: "Broccoli with green weeds",
    10: "Senesced corn with green weeds",
    11: "Romaine lettuce, 4 weeks",
    12: "Romaine lettuce, 5 weeks",
    13: "Romaine lettuce, 6 weeks",
    14: "Romaine lettuce, 7 weeks",
}

_RSTOOLBOX = on_github(
    "bleutner/RStoolbox", "6d5320cc59a49b91e087b0c447479c4044d55064", "inst/external"
)
_TM_FOLDER = "landsat5_tm"
_TM_CHECKSUMS = (
    "57d6bee8d72fb31239e2e29610fedfda795f88aed4561e6076090d3605542b60",
    "21c42db56c58a3c0b58ff7fd731413ca15e6db5a34d088c4e55087d6cfbe2a3e",
    "5f5c24b1940d0cf286565a0fa9192ca098f6eb9550311832cd69c4c6434e0e0d",
    "4f283663f9cd56bb79ae24c419c87507aca2b0eb96d609e946798d21007b164f",
    "0f045e153850a326734c77f77ea98e77f35a9a5901c9d0eb6ce984941dc51872",
    "7d9af7349fcee8bd34d55a5d7fee50cd207eefaab1e4d75fdbca4b33a289f49c",
    "ee9613bade4113b735bd8e3fadfd9227e92fc320f4d41a74173987cb58eca920",
)
_TM_POLYGONS = {
    "trainingPolygons_lsat.rds": "2d089b443a55904ea8bc52ca24b2995dfc32cd5665e7cd751a96c980e7a48d5d"
}


def load_salinas_a(download: bool) -> xr.Dataset:
    """The 83 × 86 × 204 cube with six crops. Its file has no wavelengths."""
    cube, labels = fetch(*_SALINAS, download=download)
    return credited(
        open_data(cube, target=labels, band_axis=2).load(),
        title="Salinas-A",
        citation="AVIRIS, Salinas Valley; distributed by Grupo de Inteligencia Computacional, "
        "UPV/EHU. https://www.ehu.eus/ccwintco/index.php/Hyperspectral_Remote_Sensing_Scenes",
        values="Sensor counts",
        target="Crop",
        classes=_SALINAS_CROPS,
        note="1,649 of the 5,348 labelled pixels repeat another exactly, so random splits leak.",
    )


def load_landsat_tm(download: bool) -> xr.Dataset:
    """A georeferenced 310 × 287 scene in seven bands, with four classes in 36 polygons."""
    files = {
        f"LT52240631988227CUB02_B{band}.TIF": checksum
        for band, checksum in enumerate(_TM_CHECKSUMS, start=1)
    }
    bands = fetch(_TM_FOLDER, files, f"{_RSTOOLBOX}/landsat", download=download)
    scene = open_data(bands, target=_polygons(download), wavelengths=THEMATIC_MAPPER, units="nm")
    return credited(
        scene.load(),
        title="Landsat 5 TM, Pará, 1988",
        citation="Landsat 5 TM scene LT52240631988227CUB02, courtesy of the U.S. Geological "
        "Survey; subset and polygons from the R package RStoolbox. "
        "https://github.com/bleutner/RStoolbox",
        values="Sensor counts",
        target="Land cover",
        note="The wavelengths are the middles of the sensor's nominal bands.",
    )


def _polygons(download: bool) -> Path:
    """The polygons are published as an R object, which is converted to GeoJSON once."""
    path = data_home() / _TM_FOLDER / "training_polygons.geojson"
    if not path.is_file():
        (published,) = fetch(_TM_FOLDER, _TM_POLYGONS, _RSTOOLBOX, download=download)
        with atomic_path(path) as scratch:
            scratch.write_text(json.dumps(_as_geojson(published)), encoding="utf-8")
    return path


def _as_geojson(published: Path) -> dict:
    import rdata

    # The reader warns of each R class that it returns as plain lists, which is what is wanted.
    with warnings.catch_warnings(action="ignore"):
        polygons = rdata.read_rds(published)
    features = [
        {
            "type": "Feature",
            "properties": {"class": str(name)},
            "geometry": {"type": "Polygon", "coordinates": [ring.tolist() for ring in rings]},
        }
        for name, rings in zip(polygons["class"], polygons["geometry"], strict=True)
    ]
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32622"}}
    return {"type": "FeatureCollection", "crs": crs, "features": features}
