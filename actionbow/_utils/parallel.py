"""Parallel execution of independent jobs, with results that do not depend on the number of cores."""

import pickle
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import batched
from threading import Lock
from typing import Any

from threadpoolctl import OpenBLASController, ThreadpoolController
lazy import joblib

from actionbow._utils.progress import track_progress
lazy from actionbow._utils.serialization import decode_result, encode_job, encode_result, find_user_code

type Job = tuple[Any, ...]

_JOBS_PER_THREAD = 4


class _BlasThreadLimit:
    """The limit is process-wide, so the first thread to enter sets it and the last to exit restores it."""

    def __init__(self) -> None:
        self.lock = Lock()
        self.reference_count = 0
        self.limiter: Any = None

    @contextmanager
    def __call__(self) -> Generator[None]:
        with self.lock:
            if not self.reference_count:
                # threadpoolctl ignores every thread but the one that set the previous limit, unless it is reset.
                OpenBLASController.clear_controlling_thread(force=True)
                self.limiter = _get_threadpool_controller().limit(limits=1, user_api="blas")
            self.reference_count += 1
        try:
            yield
        finally:
            with self.lock:
                self.reference_count -= 1
                if not self.reference_count:
                    OpenBLASController.clear_controlling_thread(force=True)
                    self.limiter.restore_original_limits()
                    OpenBLASController.clear_controlling_thread()


@cache
def _get_threadpool_controller() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  SciPy bundles a second BLAS, which must be loaded to be found

    return ThreadpoolController()


# Rounding, and so seeded k-means, differs between thread counts.
limit_blas_threads = _BlasThreadLimit()


def run_jobs[T](
    function: Callable[..., T], jobs: Iterable[Job], description: str, *, threads: bool = False, n_jobs: int | None = -1
) -> list[T]:
    """Compute `[function(*job) for job in jobs]` in parallel, with one BLAS thread per job.

    Parameters
    ----------
    function : callable
    jobs : iterable of tuples
        Paths must be absolute, because a worker process keeps the working directory that it started in.
    description : str
        The label of the progress bar.
    threads : bool
        Prefer threads to processes. This suits short jobs that spend their time in NumPy.
    n_jobs : int or None
        As in scikit-learn: -1 uses all cores, -2 all but one, and None one unless `joblib.parallel_config` sets more.
    """
    return list(iterate_jobs(function, jobs, description, threads=threads, n_jobs=n_jobs, prefetch=True))


def iterate_jobs[T](
    function: Callable[..., T],
    jobs: Iterable[Job],
    description: str,
    *,
    threads: bool = False,
    n_jobs: int | None = -1,
    prefetch: bool = False,
) -> Iterator[T]:
    """Yield the results of `run_jobs` in order.

    Parameters
    ----------
    function, jobs, description, threads, n_jobs
        See `run_jobs`.
    prefetch : bool
        Keep the threads running while the caller handles a result. Their BLAS limit then applies to the caller too.
    """
    jobs = list(jobs)
    if n_jobs == 0:
        raise ValueError("n_jobs=0 is invalid; use a positive number of workers, -1 for all cores, or None")
    if len(jobs) < 2:
        return (_run_job(function, job) for job in jobs)
    backend, _ = joblib.parallel.get_active_backend(prefer="threads" if threads else "processes")
    worker_count = joblib.effective_n_jobs(n_jobs)
    if worker_count == 1 or getattr(backend, "supports_sharedmem", False):
        results = _iterate_in_threads(function, jobs, worker_count, prefetch)
    else:
        results = _iterate_in_processes(function, jobs, n_jobs)
    return iter(track_progress(results, description, len(jobs)))


def _iterate_in_threads[T](
    function: Callable[..., T], jobs: Sequence[Job], thread_count: int, prefetch: bool
) -> Iterator[T]:
    if thread_count == 1:
        yield from (_run_worker_job(function, job) for job in jobs)
        return
    with ThreadPoolExecutor(thread_count) as executor:
        for batch in batched(jobs, len(jobs) if prefetch else _JOBS_PER_THREAD * thread_count, strict=False):
            results = executor.map(_run_worker_job, [function] * len(batch), batch)
            yield from results if prefetch else list(results)


def _iterate_in_processes[T](function: Callable[..., T], jobs: Sequence[Job], n_jobs: int | None) -> Iterator[T]:
    pool = joblib.Parallel(n_jobs, return_as="generator")
    user_code = find_user_code((function, jobs))
    if not user_code.is_present:
        yield from pool(joblib.delayed(_run_worker_job)(function, job) for job in jobs)
        return
    payloads = (encode_job((function, job, user_code.classes), user_code) for job in jobs)
    for result in pool(map(joblib.delayed(_run_serialized_job), payloads)):
        yield decode_result(result, user_code.classes)


def _run_serialized_job(payload: bytes) -> bytes:
    function, job, classes = pickle.loads(payload)
    return encode_result(_run_worker_job(function, job), classes)


def _run_worker_job[T](function: Callable[..., T], job: Job) -> T:
    # Nested jobs run sequentially, because the other cores are busy. As one tuple, the arguments also stay with a
    # dask scheduler, where they survive the loss of a worker.
    with joblib.parallel_config("sequential"):
        return _run_job(function, job)


def _run_job[T](function: Callable[..., T], job: Job) -> T:
    with limit_blas_threads():
        return function(*job)
