"""How a point in a box stands for a candidate, so that one search serves several problems."""

import numpy as np

from bandlab.core.compiled import kernel


class Box:
    """Real vectors between two bounds. A position is its own candidate."""

    def __init__(self, lower: np.ndarray, upper: np.ndarray) -> None:
        self.lower, self.upper = lower, upper
        self.n_dims = len(lower)

    def sample(self, n_members: int, rng: np.random.Generator) -> np.ndarray:
        """Positions drawn uniformly from the box."""
        return self.lower + rng.random((n_members, self.n_dims)) * (self.upper - self.lower)

    def repair(self, positions: np.ndarray) -> np.ndarray:
        """The valid positions closest to these."""
        return np.minimum(np.maximum(positions, self.lower), self.upper)

    def decode(self, positions: np.ndarray) -> np.ndarray:
        """The candidates that a criterion scores, one for each row of positions."""
        return positions


class Threshold(Box):
    """A coordinate in [0, 1] for each item, decoded to a mask.

    An item is in where its coordinate exceeds one half or, given a ``size``, where it is among
    that many largest.
    """

    def __init__(self, n_items: int, size: int | None = None) -> None:
        super().__init__(np.zeros(n_items), np.ones(n_items))
        self.size = size
        # Clipping leaves many equal coordinates. Steps of the golden ratio settle such ties evenly
        # over the items, where their order would always favour one end.
        self._tie_breaks = 1e-12 * (np.arange(1, n_items + 1) * (5**0.5 - 1) / 2 % 1)

    def decode(self, positions: np.ndarray) -> np.ndarray:
        if self.size is None:
            return positions > 0.5
        order = np.argpartition(positions + self._tie_breaks, -self.size, axis=1)
        return as_masks(order[:, self.n_dims - self.size :], self.n_dims)


class ItemList(Box):
    """A coordinate for each of ``size`` places, whose whole part is an item; decoded to a mask."""

    def __init__(self, n_items: int, size: int) -> None:
        super().__init__(np.zeros(size), np.full(size, np.nextafter(n_items, 0)))
        self.n_items = n_items

    def sample(self, n_members: int, rng: np.random.Generator) -> np.ndarray:
        return self.repair(super().sample(n_members, rng))

    def repair(self, positions: np.ndarray) -> np.ndarray:
        # In order, like places hold like items, which is what makes crossing two lists useful.
        return np.sort(super().repair(positions), axis=1)

    def decode(self, positions: np.ndarray) -> np.ndarray:
        return _distinct_masks(positions.astype(np.int64), self.n_items)


def subset_encoding(n_items: int, size: int | None) -> Box:
    """A list of places for an exact size, and a coordinate an item for a free one."""
    return Threshold(n_items) if size is None else ItemList(n_items, size)


def as_masks(subsets: np.ndarray, n_items: int) -> np.ndarray:
    """Rows of item numbers as rows of flags."""
    masks = np.zeros((len(subsets), n_items), dtype=bool)
    masks[np.arange(len(subsets))[:, None], subsets] = True
    return masks


@kernel
def _distinct_masks(subsets: np.ndarray, n_items: int) -> np.ndarray:
    """An item named twice gives way to the next free one."""
    masks = np.zeros((len(subsets), n_items), dtype=np.bool_)
    for member in range(len(subsets)):
        for item in subsets[member]:
            while masks[member, item]:
                item = (item + 1) % n_items
            masks[member, item] = True
    return masks
