"""Each sample's place among those of its class, by which samples are thinned class by class."""

import numpy as np


def ranks_within(codes: np.ndarray) -> np.ndarray:
    """How many samples with the same code come before each one.

    >>> ranks_within(np.array([1, 0, 1, 1, 0]))
    array([0, 0, 1, 2, 1])
    """
    return _ranks(codes, np.arange(len(codes)))


def random_ranks(codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each sample's place in a random order of the samples that share its code."""
    return _ranks(codes, rng.permutation(len(codes)))


def _ranks(codes: np.ndarray, order: np.ndarray) -> np.ndarray:
    sizes = np.bincount(codes)
    # NumPy sorts short integers in linear time.
    order = order[np.argsort(codes.astype(np.min_scalar_type(len(sizes)))[order], kind="stable")]
    ranks = np.empty(len(codes), dtype=int)
    ranks[order] = np.arange(len(codes)) - np.repeat(sizes.cumsum() - sizes, sizes)
    return ranks
