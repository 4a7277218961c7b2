"""Spread independent runs over threads, processes or a Dask cluster, through joblib."""

import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from contextvars import copy_context
from typing import Any

import joblib

from bandlab.core.errors import Stopped
from bandlab.core.progress import report, watch
from bandlab.core.threads import blas_threads

Task = tuple[str, Callable[[], Any]]


def run_all(tasks: Iterable[Task], total: int, n_jobs: int | None) -> list[Any]:
    """The result of each named task, in order.

    Threads are preferred: the solvers release the GIL, nothing is copied, and a run hears a
    request to stop. An active Dask client or ``joblib.parallel_config`` takes precedence.
    """
    relay = _Relay(total)
    results = []
    with ExitStack() as stack:
        if n_jobs != 1 and _has_dask_client():
            stack.enter_context(joblib.parallel_config(backend="dask", n_jobs=-1))
        elif (n_jobs := n_jobs or joblib.parallel.get_active_backend()[1] or -1) != 1:
            stack.enter_context(blas_threads(1))
        stack.callback(relay.close)
        parallel = joblib.Parallel(n_jobs, prefer="threads", return_as="generator", batch_size=1)
        for name, result in parallel(joblib.delayed(_run)(*task, relay) for task in tasks):
            results.append(result)
            relay.done += 1
            report(name, relay.done, total)
    return results


def _has_dask_client() -> bool:
    if "distributed" not in sys.modules:
        return False
    try:
        sys.modules["distributed"].default_client()
    except ValueError:
        return False
    return True


class _Relay:
    """Lets a run in any thread report to the caller's watcher. It is mute in another process."""

    def __init__(self, total: int) -> None:
        self.done, self._total, self._closed = 0, total, False
        self._context = copy_context()

    def tell(self, name: str) -> None:
        if self._closed:
            raise Stopped
        self._context.copy().run(report, name, self.done, self._total)

    def close(self) -> None:
        """End the runs still under way, once one has failed or been stopped."""
        self._closed = True

    def __reduce__(self) -> tuple:
        return type(None), ()


def _run(name: str, work: Callable[[], Any], relay: _Relay | None) -> tuple[str, Any]:
    with watch(None if relay is None else lambda *_: relay.tell(name)):
        report(name, 0, 1)
        return name, work()
