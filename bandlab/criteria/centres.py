"""The cost of a set of cluster centres: the sum of each point's distance to its nearest one."""

from typing import NamedTuple

import numpy as np

from bandlab.core.compiled import kernel
from bandlab.core.threads import in_threads

# Points are stored band by band in tiles, so that one instruction serves many points and a tile
# stays in the cache while a whole population is scored on it.
_TILE, _VECTOR = 512, 64
_BANDS_AT_ONCE = 4


class Assignment(NamedTuple):
    """Each point's nearest centre, and its distances to that one and to the next nearest."""

    labels: np.ndarray
    nearest: np.ndarray
    second: np.ndarray


class DistanceSum:
    """Minus the cost of each candidate, which is a row of centres laid end to end.

    Distances are Euclidean, not squared. They are taken in float32, which is good to about seven
    digits and enough to rank candidates; :func:`nearest_centres` gives the figure to report.

    >>> criterion = DistanceSum(np.array([[0.0, 0.0], [3.0, 4.0], [9.0, 9.0]]))
    >>> criterion(np.array([[0.0, 0.0, 9.0, 9.0]]))
    array([-5.])
    """

    def __init__(self, points: np.ndarray, n_jobs: int | None = None) -> None:
        self.points = np.ascontiguousarray(points, dtype=float)
        self._n_jobs = n_jobs
        n_points, n_bands = points.shape
        # Measured from amid the points and in their own size, float32 loses nothing to an offset
        # and cannot overflow. A power of two rescales without rounding.
        self._origin = np.median(self.points[:: -(-n_points // 64)], axis=0)
        reach = max(self.points.max() - self._origin.min(), self._origin.max() - self.points.min())
        self._unit = 2.0 ** int(np.frexp(reach)[1])
        n_tiles = -(-n_points // _TILE)
        width = _round_up(-(-n_points // n_tiles), _VECTOR)
        depth = _round_up(n_bands, _BANDS_AT_ONCE)
        self._tiles = _aligned_zeros(n_tiles * depth * width).reshape(n_tiles, depth, width)
        _lay_out(self.points, self._origin, self._unit, self._tiles)

    def __call__(self, candidates: np.ndarray, /) -> np.ndarray:
        centres, costs = self._like_tiles(candidates), np.zeros(len(candidates))
        if self._n_jobs is None:
            _add_costs(self._tiles, len(self.points), centres, costs)
        else:
            in_threads(
                lambda part: _add_costs(self._tiles, len(self.points), centres[part], costs[part]),
                len(costs),
                self._n_jobs,
            )
        costs *= -self._unit
        return costs

    def assign(self, centres: np.ndarray) -> Assignment:
        """Give each point to the nearest of these ``(cluster, band)`` centres."""
        labels, squares = _assign(self._tiles, self._like_tiles(centres.reshape(1, -1))[0])
        nearest, second = np.multiply(
            np.sqrt(squares[:, : len(self.points)]), self._unit, dtype=float
        )
        return Assignment(labels[: len(self.points)], nearest, second)

    def _like_tiles(self, candidates: np.ndarray) -> np.ndarray:
        return _rescaled(candidates, self._origin, self._unit, self._tiles.shape[1])


def _round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


@kernel
def nearest_centres(
    points: np.ndarray, centres: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each point's nearest centre, and each centre's number of points and sum of distances.

    Distances are in float64, with each band times its weight. A point with a missing value is no
    finite distance from any centre, and gets -1.
    """
    labels, totals = np.empty(len(points), np.int32), np.zeros((2, len(centres)))
    for point in range(len(points)):
        least, label = np.inf, -1
        for centre in range(len(centres)):
            square = 0.0
            for band in range(len(weights)):
                gap = (points[point, band] - centres[centre, band]) * weights[band]
                square += gap * gap
            if square < least:
                least, label = square, centre
        labels[point] = label
        if label >= 0:
            totals[0, label] += 1
            totals[1, label] += np.sqrt(least)
    return labels, totals


@kernel
def _lay_out(points: np.ndarray, origin: np.ndarray, unit: float, tiles: np.ndarray) -> None:
    width = tiles.shape[2]
    for point in range(len(points)):
        tile, place = point // width, point % width
        for band in range(len(origin)):
            tiles[tile, band, place] = (points[point, band] - origin[band]) / unit


@kernel
def _rescaled(candidates: np.ndarray, origin: np.ndarray, unit: float, depth: int) -> np.ndarray:
    n_bands = len(origin)
    centres = np.zeros((len(candidates), candidates.shape[1] // n_bands, depth), np.float32)
    for member in range(len(centres)):
        for centre in range(centres.shape[1]):
            for band in range(n_bands):
                value = candidates[member, np.uint64(centre * n_bands + band)]
                centres[member, centre, band] = (value - origin[band]) / unit
    return centres


@kernel
def _four_squares(tile: np.ndarray, band: int, place: int, at: tuple[float, ...]) -> float:
    a, b = tile[band, place] - at[0], tile[band + 1, place] - at[1]
    c, d = tile[band + 2, place] - at[2], tile[band + 3, place] - at[3]
    return a * a + b * b + c * c + d * d


@kernel
def _lower(least: np.ndarray, tile: np.ndarray, centre: np.ndarray, partial: np.ndarray) -> None:
    """Bring ``least`` down to each point's squared distance from the centre, where that is less.

    A sweep takes four bands, because carrying sums through memory is the slow part. ``partial``
    carries them, and is all zeros before and after.
    """
    for band in range(0, len(centre), _BANDS_AT_ONCE):
        at = (centre[band], centre[band + 1], centre[band + 2], centre[band + 3])
        if band + _BANDS_AT_ONCE < len(centre):
            for place in range(len(least)):
                partial[place] += _four_squares(tile, band, place, at)
        else:
            for place in range(len(least)):
                square = partial[place] + _four_squares(tile, band, place, at)
                # min() or an if would compile to masked stores, which some processors do slowly.
                least[place], partial[place] = np.minimum(least[place], square), 0


@kernel
def _aligned_zeros(size: int) -> np.ndarray:
    """Vectors that straddle two cache lines take half as long again to load."""
    spare = np.zeros(size + 16, np.float32)
    start = (16 - np.int64(spare.ctypes.data) // 4 % 16) % 16
    return spare[start : start + size]


@kernel
def _add_costs(tiles: np.ndarray, n_points: int, centres: np.ndarray, costs: np.ndarray) -> None:
    width = tiles.shape[2]
    partial, least = _aligned_zeros(width), _aligned_zeros(width)
    for number in range(len(tiles)):
        for member in range(len(centres)):
            for place in range(width):
                least[place] = np.inf
            for centre in range(centres.shape[1]):
                _lower(least, tiles[number], centres[member, centre], partial)
            for place in range(max(0, n_points - number * width), width):
                least[place] = 0
            total = 0.0
            for place in range(width):
                total += np.sqrt(least[place])
            costs[member] += total


@kernel
def _assign(tiles: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    width = tiles.shape[2]
    labels = np.zeros(len(tiles) * width, np.int32)
    two_least = np.full((2, len(labels)), np.inf, np.float32)
    partial, squares = _aligned_zeros(width), _aligned_zeros(width)
    for number in range(len(tiles)):
        part = slice(number * width, (number + 1) * width)
        label, least, second = labels[part], two_least[0][part], two_least[1][part]
        for centre in range(len(centres)):
            for place in range(width):
                squares[place] = np.inf
            _lower(squares, tiles[number], centres[centre], partial)
            for place in range(width):
                square, before = squares[place], least[place]
                # No masked stores, as in _lower. Centres count up, so a nearer one is the greater.
                label[place] = max(label[place], np.int32(centre * (square < before)))
                second[place] = np.minimum(second[place], max(before, square))
                least[place] = np.minimum(before, square)
    return labels, two_least
