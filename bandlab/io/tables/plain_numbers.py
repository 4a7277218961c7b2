"""Convert many cells at once, as far as they hold numbers in the plainest form."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

PLAIN = re.compile(r"^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?$")
SWAPPED_MARKS = bytes.maketrans(b".,", b",.")

# As a number, an id of twenty digits would lose its spelling.
_MOST_EXACT = 1e15


def plain_numbers(cells: pa.Array, decimal: str, skipped: np.ndarray | None = None) -> np.ndarray:
    """Each cell's number; NaN for words, for codes such as ``007`` and for what is ``skipped``.

    >>> plain_numbers(pa.array(["0,25", "-1e3", "007", "1.234,5", "wheat", ""]), ",").tolist()
    [0.25, -1000.0, nan, nan, nan, nan]
    """
    _, offsets, letters = cells.buffers()
    edges = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    text = b"".join([letters, b"\0\0"])
    text = text.translate(SWAPPED_MARKS) if decimal == "," else text
    starts, lengths = edges[:-1].astype(np.intp), edges[1:] - edges[:-1]
    first, second = (np.frombuffer(text, np.uint8, offset=at).take(starts) for at in (0, 1))
    is_padded = (first == ord("0")) & (second >= ord("0")) & (second <= ord("9")) & (lengths > 1)
    likely = (first >= ord("+")) & (first <= ord("9")) & (lengths > 0) & ~is_padded
    if skipped is not None:
        likely &= ~skipped

    def only(wanted: np.ndarray) -> pa.Array:
        buffers = (np.packbits(wanted, bitorder="little"), edges, text)
        return pa.Array.from_buffers(pa.string(), len(cells), list(map(pa.py_buffer, buffers)))

    try:
        numbers = only(likely).cast("float64")
    except pa.ArrowInvalid:
        # Matching takes several times as long as converting, so it waits until it is needed.
        plain = pc.match_substring_regex(only(likely), PLAIN.pattern).fill_null(False)
        numbers = only(plain.to_numpy(zero_copy_only=False)).cast("float64")
    values = numbers.to_numpy(zero_copy_only=False, writable=True)
    values[values >= _MOST_EXACT] = np.nan
    return values
