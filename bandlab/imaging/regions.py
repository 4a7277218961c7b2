"""An object as a box and a mask, and the operations on masks that finding objects needs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

_EIGHT_WAYS = np.ones((3, 3), bool)


class Region(NamedTuple):
    """One object: the rows and columns of its bounding box, and its pixels within that."""

    box: tuple[slice, ...]
    mask: np.ndarray

    def within(self, outer: tuple[slice, ...]) -> Region:
        """A region that was found in a box, in the coordinates of what the box was cut from."""
        sides = zip(outer, self.box, strict=True)
        return Region(
            tuple(slice(a.start + b.start, a.start + b.stop) for a, b in sides), self.mask
        )


def numbered(labels: np.ndarray, min_size: int = 1) -> Iterator[Region]:
    """The regions of an image of numbers from 1 that are ``min_size`` high or wide."""
    for number, box in enumerate(ndimage.find_objects(labels), 1):
        if max(side.stop - side.start for side in box) >= min_size:
            yield Region(box, labels[box] == number)


def patches(mask: np.ndarray, min_size: int) -> Iterator[Region]:
    """The connected parts of a mask that are ``min_size`` high or wide."""
    return numbered(ndimage.label(mask, _EIGHT_WAYS)[0], min_size)


def border(image: np.ndarray) -> np.ndarray:
    """The outermost pixels."""
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def grow(mask: np.ndarray) -> np.ndarray:
    """A mask with its eight neighbours; many times quicker than a general dilation."""
    padded = np.zeros((mask.shape[0] + 2, mask.shape[1] + 2), bool)
    padded[1:-1, 1:-1] = mask
    tall = padded[:-2] | padded[1:-1] | padded[2:]
    return tall[:, :-2] | tall[:, 1:-1] | tall[:, 2:]


def close(mask: np.ndarray) -> np.ndarray:
    """Bridge gaps of up to two pixels, such as noise leaves in a faint hair."""
    return ~grow(~grow(np.pad(mask, 1)))[1:-1, 1:-1]
