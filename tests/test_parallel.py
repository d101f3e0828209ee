import threading

import joblib
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from actionbow._utils.parallel import iterate_jobs, limit_blas_threads, run_jobs


def get_blas_thread_counts():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_the_blas_limit_applies_to_jobs_and_not_to_the_caller(n_jobs):
    with limit_blas_threads():  # loads SciPy's BLAS
        pass
    with threadpool_limits(2, "blas"):
        results = iterate_jobs(get_blas_thread_counts, [()] * 12, "", threads=True, n_jobs=n_jobs)
        assert [(counts, get_blas_thread_counts()) for counts in results] == [({1}, {2})] * 12


def test_n_jobs_has_the_meaning_of_scikit_learn():
    def is_sequential(n_jobs):
        return set(run_jobs(threading.get_ident, [()] * 4, "", threads=True, n_jobs=n_jobs)) == {threading.get_ident()}

    assert [is_sequential(n_jobs) for n_jobs in (None, 1, 2, -joblib.cpu_count())] == [True, True, False, True]
    with joblib.parallel_config(n_jobs=2):
        assert not is_sequential(None)
    with pytest.raises(ValueError, match="n_jobs=0"):
        is_sequential(0)
