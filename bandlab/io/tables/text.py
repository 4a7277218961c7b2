"""The text of a file, a block at a time."""

import re
from collections.abc import Generator
from functools import partial
from pathlib import Path
from typing import BinaryIO

import charset_normalizer

from bandlab.core.errors import BandlabError
from bandlab.io.options import ask

MOST_BYTES = 4 * 2**30
# Small enough that the passes over a block run in the cache.
_BLOCK = 2**20
# Enough for the byte order mark of any encoding, and to keep in step with its characters.
_MARK = 4

# A header has too few letters to tell one European code page from the next. GBK would also
# fit "µm" and "Müller" as Windows saves them; its core, GB 2312, does not.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "gb2312"]


def encoding_of(path: Path, stated: str | None) -> str:
    """The encoding that was stated, or else the one that the file's bytes fit."""
    if path.stat().st_size > MOST_BYTES:
        raise BandlabError("it is past the limit of 4 GiB for text; store it as ENVI or netCDF")
    if stated:
        return stated
    with path.open("rb") as file:
        blocks = iter(partial(file.read, _BLOCK), b"")
        # ASCII fits every encoding, and most of a large table is nothing else.
        telling = b"".join(block for block in blocks if not block.isascii())
    if not telling:
        return _ENCODINGS[0]
    # Numbers look like a mess in every encoding, so the library judges only by what decodes.
    found = charset_normalizer.from_bytes(telling, steps=1, chunk_size=0, cp_isolation=_ENCODINGS)
    if (best := found.best()) is None:
        raise _not_text()
    return best.encoding


def read_blocks(path: Path, encoding: str) -> Generator[str]:
    """The text, some whole lines at a time. It holds no NUL and no carriage return."""
    try:
        with path.open(encoding=encoding) as file:
            text = file.read(_BLOCK).removeprefix("\ufeff")
            n_read = 0
            while text:
                text += file.readline()
                n_read += len(text)
                yield _without_padding(text, n_read)
                text = file.read(_BLOCK)
    except UnicodeError:
        raise _not_text() from None
    except LookupError:
        raise BandlabError(f"there is no encoding {encoding!r}; try utf-8 or cp1252") from None


def lines_from_all_over(path: Path, encoding: str, n_lines: int) -> list[str]:
    """Up to so many lines, evenly spread, of a file that is longer than one block."""
    size = path.stat().st_size
    if size <= _BLOCK:
        return []
    with path.open("rb") as file:
        starts = (size * part // (n_lines + 1) for part in range(1, n_lines + 1))
        lines = [_line_after(file, start - start % _MARK, encoding) for start in starts]
    # With an odd number of quotes, a line is only a part of its record.
    return [line for line in lines if line.strip() and "\0" not in line and not line.count('"') % 2]


def _line_after(file: BinaryIO, start: int, encoding: str) -> str:
    """The first whole line after this byte, if there is one."""
    file.seek(0)
    data = file.read(_MARK)
    file.seek(start)
    while more := file.read(max(1024, 3 * len(data))):
        data += more
        text = data.decode(encoding, "replace")[_MARK:].replace("\r\n", "\n").replace("\r", "\n")
        if len(lines := text.split("\n", 2)) > 2:
            return lines[1]
    return ""


def _without_padding(text: str, n_read: int) -> str:
    text = text.rstrip("\0\x1a")
    if "\0" not in text:
        return text
    # Instruments pad their settings with a few NULs; a binary file has many.
    if text.count("\0") > 0.02 * n_read:
        raise _not_text()
    # After a word they are padding. Anywhere else they may be damage, and must spoil the cell.
    return re.sub(r"(?<=[^\W\d])\0+", "", text).replace("\0", "\ufffd")


def _not_text() -> BandlabError:
    return BandlabError(
        "it is damaged, or in no format that bandlab reads; export an instrument's own file as CSV "
        f"or JCAMP-DX, or if it is text, name its encoding, as in {ask('encoding', 'cp1250')}"
    )
