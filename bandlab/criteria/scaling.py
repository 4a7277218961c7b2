"""Bring the columns of a table to one size."""

import numpy as np


def unit_columns(rows: np.ndarray) -> np.ndarray:
    """Each column scaled to length 1. A column of zeros stays as it is."""
    return _divided(rows, np.linalg.norm(rows, axis=0))


def standardised(values: np.ndarray) -> np.ndarray:
    """Columns with mean 0 and variance 1. A constant column becomes zeros."""
    # Taking off a row first makes a constant column exactly zero, which its mean may not.
    centred = values - values[0]
    centred -= centred.mean(axis=0)
    return _divided(centred, centred.std(axis=0))


def _divided(columns: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return columns / np.where(sizes > 0, sizes, 1.0)
