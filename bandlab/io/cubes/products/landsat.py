"""Landsat's band files, whose names say the sensor, the level and the band."""

import re
from pathlib import Path

from bandlab.io.cubes.bands import Bands
from bandlab.io.cubes.raster import Raster
from bandlab.io.cubes.stored import Coding

_BAND = re.compile(r"L([CEMOT])0?(\d)\w{15,}?_(?:B|band)(\d+)(?!\d)", re.IGNORECASE)
_LEVEL_2 = re.compile(r"_L2S[PR]_\d{6}_\d{8}_\d{8}_02_\w\w_(S[RT])_B\d+$", re.IGNORECASE)
# Collection 2 gives all scenes the same scale and offset, to reflectance and to kelvin.
_SCALING = {"SR": (2.75e-5, -0.2), "ST": (0.00341802, 149.0)}
# The middles of the nominal ranges in nanometres, from band 1 on.
THEMATIC_MAPPER = (485, 560, 660, 830, 1650, 11450, 2215)
_ETM = (485, 560, 660, 835, 1650, 11450, 2220, 710)
_OLI = (440, 480, 560, 655, 865, 1610, 2200, 590, 1370, 10895, 12005)
_WAVELENGTHS = {"T4": THEMATIC_MAPPER, "T5": THEMATIC_MAPPER, "E7": _ETM}
_WAVELENGTHS |= {a + b: _OLI for a in "COT" for b in "89"}


def is_panchromatic(path: Path) -> bool:
    named = _BAND.match(path.stem)
    return bool(named and named[3] == "8")


def complete(path: Path, raster: Raster) -> None:
    """Add a band's nominal wavelength, its fill value and, at level 2, its scale."""
    if not (named := _BAND.match(path.stem)) or raster.values.shape[-1] != 1:
        return
    known = dict(enumerate(_WAVELENGTHS.get(named[1].upper() + named[2], ()), start=1))
    bands = Bands([known[int(named[3])]], "nm") if int(named[3]) in known else Bands()
    scaling = _SCALING[level[1].upper()] if (level := _LEVEL_2.search(path.stem)) else (1, 0)
    raster.complete("Landsat's nominal bands", bands, Coding((0,), *scaling))
