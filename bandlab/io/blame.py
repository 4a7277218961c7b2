"""Name the file in whatever goes wrong while it is read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bandlab.core.errors import BandlabError, Stopped


class _Named(BandlabError):
    """An error that already names its file."""


@contextmanager
def blame(path: Path) -> Iterator[None]:
    """Turn any error inside the block into one line that starts with the file's name."""
    try:
        yield
    except _Named, Stopped, MemoryError:
        raise
    except BandlabError as error:
        raise _Named(f"{path.name}: {error}") from None
    except Exception as error:
        # Parsers meet a damaged file with errors of every type. rasterio gives GDAL's as the cause.
        detail = " ".join(str(error.__cause__ or error).split())[:200] or type(error).__name__
        raise _Named(f"{path.name}: it is damaged or cannot be read ({detail})") from error
