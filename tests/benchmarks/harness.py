"""What the benchmarks share.

A benchmark is a generator of ``Row``s named ``bench_*``, in a module named ``bench_*``.
"""

import time
from dataclasses import dataclass

_SHORTEST_TURN = 0.2


@dataclass
class Row:
    """Our figure beside a peer's from the same run; smaller is better for both.

    ``at_least`` is the ratio of the peer's figure to ours that we aim for.
    """

    job: str
    ours: float
    peer: str
    theirs: float
    at_least: float = 1.0
    unit: str = "s"
    note: str = ""

    @property
    def ratio(self):
        return self.theirs / self.ours

    @property
    def met(self):
        return self.ratio >= self.at_least


def seconds(work, repeats=5, warm=True):
    """The shortest of several timings, after one call that is not timed."""
    if warm:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def race(ours, theirs, turns=5, warm=True):
    """The shortest time of each of two jobs, timed in turns so that a slow spell hits both.

    A quick job repeats within its turn, since the other's idle threads spin for a while.
    """
    times = [], []
    for turn in range(turns):
        for work, own in zip((ours, theirs), times, strict=True):
            if warm and not turn:
                work()
            end = time.perf_counter() + _SHORTEST_TURN
            while time.perf_counter() < end:
                own.append(seconds(work, 1, warm=False))
    return tuple(map(min, times))
