"""Many short lines as one trace, which paints far quicker than as many; and axis ranges."""

import numpy as np
from numpy.typing import ArrayLike


def segments(*ends: np.ndarray) -> dict[str, np.ndarray]:
    """``x`` and ``y`` for separate lines, each through the same row of these ``(n, 2)`` arrays."""
    x, y = np.stack([*ends, np.full(ends[0].shape, np.nan)], axis=1).reshape(-1, 2).T
    return {"x": x.astype(np.float32), "y": y.astype(np.float32)}


def uprights(x: ArrayLike, low: ArrayLike, high: ArrayLike) -> dict[str, np.ndarray]:
    """``x`` and ``y`` for upright strokes. The arguments are broadcast together."""
    places, lows, highs = (each.ravel() for each in np.broadcast_arrays(x, low, high))
    return segments(np.column_stack([places, lows]), np.column_stack([places, highs]))


def padded(values: np.ndarray, share: float = 0.05) -> list[float]:
    """An axis range that is wider than the values by this share at each end."""
    margin = share * np.ptp(values) or 1
    return [float(values.min() - margin), float(values.max() + margin)]
