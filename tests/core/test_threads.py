import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from threadpoolctl import threadpool_info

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


def test_one_thread_after_another_can_limit_blas():
    def inside_and_after():
        with blas_threads(1):
            inside = blas_limits()
        return inside, blas_limits()

    before = blas_limits()
    assert inside_and_after() == ({1}, before)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(inside_and_after).result() == ({1}, before)


def test_a_cube_of_many_blocks_gives_numpys_covariance(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 500)
    cube = np.random.default_rng(0).normal(100, 1, (90, 20, 6))
    moments = band_moments(bl.make_dataset(cube).spectra)
    np.testing.assert_allclose(moments.covariance, np.cov(cube.reshape(-1, 6).T), atol=1e-12)
