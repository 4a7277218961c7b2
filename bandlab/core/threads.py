"""Spread work that releases the GIL over threads."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import cache, lru_cache
from itertools import chain, islice, pairwise
from typing import Any

CORES = os.cpu_count() or 1
#: For passes over memory, which gain little from more.
FEW_THREADS = min(4, CORES)


def in_turn[Result](
    jobs: Iterable[Callable[[], Result]], n_threads: int = FEW_THREADS
) -> Iterator[Result]:
    """The result of each job, in order, with only the next few under way.

    >>> list(in_turn(word.upper for word in ("a", "b", "c")))
    ['A', 'B', 'C']
    """
    jobs = iter(jobs)
    first = list(islice(jobs, 2))
    if n_threads == 1 or len(first) < 2:
        yield from (job() for job in chain(first, jobs))
        return
    pool = ThreadPoolExecutor(n_threads)
    pending: deque[Future[Result]] = deque(map(pool.submit, first))
    first.clear()
    try:
        for job in jobs:
            pending.append(pool.submit(job))
            if len(pending) > n_threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def in_threads(work: Callable[[slice], Any], n_items: int, n_jobs: int | None) -> None:
    """Call ``work`` on consecutive slices of ``range(n_items)``, one slice a thread.

    Numba's own ``parallel=True`` aborts the process when two threads enter it at once, as two
    dashboards in one kernel would.
    """
    n_threads = max(1, min(thread_count(n_jobs), n_items))
    edges = [n_items * part // n_threads for part in range(n_threads + 1)]
    own, *rest = (slice(start, stop) for start, stop in pairwise(edges))
    others = [_pool().submit(work, part) for part in rest]
    work(own)
    for other in others:
        other.result()


@cache
def thread_count(n_jobs: int | None) -> int:
    """The threads that scikit-learn's ``n_jobs`` stands for."""
    if n_jobs is None or n_jobs > 0:
        return n_jobs or 1
    import joblib

    return max(1, joblib.cpu_count() + 1 + n_jobs)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_name_prefix="bandlab")


def blas_threads(most: int) -> AbstractContextManager[Any]:
    """A block in which BLAS has at most so many threads, for work that brings its own."""
    blas = _blas(len(sys.modules))
    has_more = any(library["num_threads"] > most for library in blas.info())
    return blas.limit(limits=most) if has_more else nullcontext()


@lru_cache(maxsize=1)
def _blas(n_modules: int) -> Any:
    """Finding the libraries takes milliseconds, and only an import can bring another."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
