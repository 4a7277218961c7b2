import threading
import time
from functools import partial

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import bandlab as bl
from bandlab.core import blocks
from bandlab.core.statistics import band_moments
from bandlab.core.threads import blas_threads, in_turn


def test_results_keep_their_order_and_few_jobs_run_ahead():
    handed_out = []

    def job(number):
        time.sleep(0.002 * (number % 3 == 0))
        return number

    def jobs():
        for number in range(30):
            handed_out.append(number)
            yield partial(job, number)

    for expected, result in zip(range(30), in_turn(jobs(), 3), strict=True):
        assert result == expected
        assert len(handed_out) <= expected + 4


def test_a_failure_reaches_the_caller_and_leaves_no_thread():
    before = threading.active_count()
    with pytest.raises(ZeroDivisionError):
        list(in_turn((partial(divmod, 1, 5 - number) for number in range(50)), 2))
    assert threading.active_count() <= before


def blas_limits():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_limits_that_overlap_are_lifted_by_the_last_to_end():
    first, second = blas_threads(1), blas_threads(1)
    with threadpool_limits(2, "blas"):
        before = blas_limits()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_limits() == {1}
        second.__exit__(None, None, None)
        assert blas_limits() == before


def test_a_cube_of_many_blocks_gives_numpys_covariance(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 500)
    cube = np.random.default_rng(0).normal(100, 1, (90, 20, 6))
    moments = band_moments(bl.make_dataset(cube).spectra)
    np.testing.assert_allclose(moments.covariance, np.cov(cube.reshape(-1, 6).T), atol=1e-12)
