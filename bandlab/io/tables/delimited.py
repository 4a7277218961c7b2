"""Read CSV, TSV and other text into a grid, a block of lines at a time."""

import re
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from bandlab.core.errors import BandlabError
from bandlab.core.progress import report
from bandlab.core.threads import in_turn
from bandlab.io.options import ReadOptions
from bandlab.io.tables.conversion import Block, convert_block
from bandlab.io.tables.dialect import SAMPLE_LINES, Dialect, find_dialect
from bandlab.io.tables.grid import MOST_CELLS, Grid, check_size
from bandlab.io.tables.splitting import OpenQuote
from bandlab.io.tables.text import encoding_of, lines_from_all_over, read_blocks

_COMMENTS = re.compile(r"(?:\s*^#.*)*", re.MULTILINE)
# NumPy writes "# " before a header, and Renishaw's WiRE two tabs between its names.
_COMMENT_MARK = re.compile(r"^# +(?=\S)|\t(?=\t#)", re.MULTILINE)
# A cell in quotes may run on through this many blocks.
_LONGEST_QUOTE = 4
# Of a file with few and long lines, one in so many is looked at beforehand.
_SPARSEST_SAMPLE = 16


def read_grid(
    path: Path, options: ReadOptions, dialect: Dialect | None = None
) -> tuple[Grid, Dialect, str]:
    """The cells of a delimited file, the dialect that they were read in, and that in words."""
    encoding, n_bytes = encoding_of(path, options.encoding), path.stat().st_size
    with closing(read_blocks(path, encoding)) as blocks:
        head = _head(blocks, 1 if dialect else SAMPLE_LINES)
        later = lines_from_all_over(path, encoding, _sample_size(head[-1], n_bytes))
        dialect = dialect or find_dialect("".join(head), later, options)
        # A block whose ids all look like numbers, as 1.10 does, must keep their spelling too.
        worded = convert_block("\n".join(later), dialect).worded.tolist() if later else []
        texts = _cut_outside_quotes(chain(head, blocks))
        jobs = (
            partial(convert_block, text, dialect, worded, not at) for at, text in enumerate(texts)
        )
        grid = _assembled(in_turn(jobs), dialect, n_bytes)
    return grid.trimmed(), dialect, dialect.in_words(encoding)


def _head(blocks: Iterator[str], n_lines: int) -> list[str]:
    """The first blocks, with about this many lines at least, and with no marks of comment."""
    text = next(blocks, "")
    comments = _COMMENTS.match(text)[0]  # type: ignore[index]
    head = [_COMMENT_MARK.sub("", comments) + text[len(comments) :]]
    found = len(text.lstrip().split("\n", n_lines)) - 1
    while found < n_lines and (text := next(blocks, "")):
        head.append(text)
        found += 0 if text.isspace() else text.count("\n")
    return head


def _sample_size(text: str, n_bytes: int) -> int:
    """How many lines to sample from a file that goes on like this text."""
    start = text[: 2**16] if "\n" in text[: 2**16] else text
    n_lines = n_bytes * start.count("\n") // max(1, len(start))
    return min(SAMPLE_LINES, 1 + n_lines // _SPARSEST_SAMPLE)


def _cut_outside_quotes(blocks: Iterator[str]) -> Iterator[str]:
    for text in blocks:
        for _ in range(_LONGEST_QUOTE):
            if '"' in text and text.count('"') % 2:
                text += next(blocks, "")
        yield text


def _assembled(blocks: Iterator[Block], dialect: Dialect, n_bytes: int) -> Grid:
    numbers, kept = np.empty((0, 0)), []
    n_rows = n_lines = n_characters = 0
    try:
        for block in blocks:
            report("Reading the table", n_characters, n_bytes)
            n_characters += block.n_characters
            height, width = block.numbers.shape
            numbers = _with_room(numbers, n_rows, height, width, n_bytes / max(1, n_characters))
            numbers[n_rows : n_rows + height, :width] = block.numbers
            numbers[n_rows : n_rows + height, width:] = np.nan
            down, across = block.spelled
            kept.append(
                (n_lines + block.starts + 1, block.widths, n_rows + down, across, block.texts)
            )
            n_rows, n_lines = n_rows + height, n_lines + block.n_lines
    except OpenQuote as error:
        row = n_lines + error.args[0] + 1
        raise BandlabError(f"row {row} opens a quote that does not close") from error
    *arrays, texts = zip(*kept, strict=True)
    rows, widths, down, across = map(np.concatenate, arrays)
    grid = Grid.of(numbers[:n_rows], rows, dialect.decimal, dialect.grouping)
    grid.widths = widths
    grid.put_text(down * grid.shape[1] + across, pa.chunked_array(texts))
    return grid


def _with_room(numbers: np.ndarray, used: int, height: int, width: int, ahead: float) -> np.ndarray:
    """The array, or a larger copy with room for the whole file: ``ahead`` times what was read."""
    needed, width = used + height, max(width, numbers.shape[1])
    if needed <= len(numbers) and width == numbers.shape[1]:
        return numbers
    check_size(needed, width)
    # Rows that are never filled take up no memory.
    likely = min(int(1.1 * ahead * needed), MOST_CELLS // max(1, width))
    larger = np.empty((max(needed, likely), width))
    larger[:used, : numbers.shape[1]] = numbers[:used]
    larger[:used, numbers.shape[1] :] = np.nan
    return larger
