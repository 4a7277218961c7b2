"""What commands show on the terminal: progress, and text that holds users' names."""

from collections.abc import Iterator
from contextlib import contextmanager

from bandlab.core.progress import watch


@contextmanager
def progress_bar() -> Iterator[None]:
    """Show the library's progress on standard error, if that is a terminal."""
    from tqdm import tqdm

    layout = "{desc} {bar} {n}/{total}"
    with tqdm(total=1, disable=None, leave=False, delay=1, miniters=0, bar_format=layout) as bar:

        def show(task: str, done: int, total: int) -> None:
            bar.desc, bar.total, bar.n = task, total, done
            bar.update(0)

        with watch(show):
            yield


def printable(line: str) -> str:
    """A line without control characters, so that a name from a file cannot steer the terminal."""
    return "".join(each if each.isprintable() else " " for each in line)
